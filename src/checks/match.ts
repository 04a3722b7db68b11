import {
  isSocketErrno,
  type KernelErrorEvent,
  type LogEvent,
  type Timed,
} from '../model/events.ts';
import { type Connection, isLoud, storageCauses } from '../model/log.ts';
import { partitionOf } from '../model/partitions.ts';
import type { Verdict } from '../model/results.ts';

/** A record this long after a kernel error is no longer about it. */
export const JOIN_WINDOW_MS = 10_000;

/** A record is stamped on arrival, so only an error in calibration puts it before its cause. */
const CLOCK_SLACK_MS = 25;

/** How a record is tied to a kernel error. `exception` is the weakest, and can be ambiguous. */
export type Link = 'connection' | 'name' | 'exception';

export function connectionKey(broker: number, connection: Connection): string {
  const { localAddress, localPort, remoteAddress, remotePort } = connection;
  // The probe reads no IPv6 addresses, so there the ports must do.
  const ipv4 = (address: string): string => (address.includes(':') ? '' : address);
  return `${broker} ${ipv4(localAddress)}:${localPort} ${ipv4(remoteAddress)}:${remotePort}`;
}

/** Whether the record could be about a failed file, as opposed to a peer that went away. */
export function mayBeAboutFile({ diagnosis }: LogEvent): boolean {
  if (diagnosis.label === 'storage' || storageCauses.includes(diagnosis.cause)) return true;
  return diagnosis.exception !== null && !['network', 'tls'].includes(diagnosis.cause);
}

/** `file` is relative to its log directory. */
export function namesFile({ diagnosis }: LogEvent, file: string | null): boolean {
  return file !== null && diagnosis.files.some((path) => path.endsWith(`/${file}`));
}

export function namesDirectory({ diagnosis }: LogEvent, logDir: string | null): boolean {
  const inside = (path: string): boolean => path === logDir || path.startsWith(`${logDir}/`);
  return logDir !== null && [...diagnosis.directories, ...diagnosis.files].some(inside);
}

/** Decides whether a log record is about a kernel error, and on what grounds. */
export function link(error: Timed<KernelErrorEvent>, log: Timed<LogEvent>): Link | null {
  const delay = log.t - error.t;
  if (log.broker !== error.broker || Math.abs(delay) > JOIN_WINDOW_MS) return null;
  const { connection, errno } = log.diagnosis;
  const sameConnection =
    connection !== null &&
    error.connection !== null &&
    connectionKey(log.broker, connection) === connectionKey(error.broker, error.connection);

  // A dying socket fails more than once, also after its line. Ports are reused, so an errno
  // of the other kind marks a different connection.
  if (error.subject === 'socket') {
    return sameConnection && (errno === null || isSocketErrno(errno)) ? 'connection' : null;
  }
  if (delay < -CLOCK_SLACK_MS || isSocketErrno(errno)) return null;
  if (sameConnection) return 'connection';
  return mayBeAboutFile(log) ? linkWithoutConnection(error, log) : null;
}

function linkWithoutConnection(error: KernelErrorEvent, log: LogEvent): Link | null {
  const { connection, errno, files, partitions, directoryFailed, sendPath } = log.diagnosis;
  const named = namesFile(log, error.file);

  // A line about one connection speaks for no other connection, and for no other listener.
  if (connection !== null) {
    if (error.connection !== null || connection.localPort !== error.port) return null;
    if (named) return 'name';
    return files.length === 0 && (errno === error.errno || sendPath) ? 'exception' : null;
  }
  if (named || (directoryFailed && namesDirectory(log, error.logDir))) return 'name';

  // A request handler's complaint about a partition says nothing of a network thread's error.
  if (error.port !== null && !sendPath) return null;
  const partition = partitionOf(error.file);
  if (partition !== null && partitions.includes(partition)) return 'name';
  if (partition === null && namesDirectory(log, error.logDir)) return 'name';

  const namesAnother = error.file !== null && files.length + partitions.length > 0;
  return errno === error.errno && !namesAnother ? 'exception' : null;
}

/** Whether a record that is about a kernel error tells its true cause. */
export function judgeRecord(error: KernelErrorEvent, { record, diagnosis }: LogEvent): Verdict {
  if (error.subject === 'socket') {
    return diagnosis.label === 'storage' || diagnosis.storageException
      ? 'misclassified'
      : 'correct';
  }
  // The JVM's words for SIGBUS mention neither a file nor a disk.
  const namesErrno = diagnosis.errno === error.errno && error.errno !== 'SIGBUS';
  const blamesDisk = namesErrno || diagnosis.storageException || diagnosis.directoryFailed;
  return blamesDisk && isLoud(record.level) ? 'correct' : 'misclassified';
}
