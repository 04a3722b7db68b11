import { readdirSync, readlinkSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { isAlive, readProc } from '../host/processes.ts';
import { parseProperties, readProperties } from '../lab/properties.ts';
import { messageOf, UserError } from '../model/errors.ts';
import type { NodeInfo } from '../model/events.ts';
import type { TracedBroker, TracedLogDir } from '../probes/attribution.ts';
import { deviceNumber } from '../probes/decoder.ts';
import { brokerSettings } from './settings.ts';

/** Opens a place without reading it, which a failing disk might not allow. */
const O_PATH = 0o10000000;

/** The JVM opens its log before its data, so the log has a low descriptor. */
const LOW_DESCRIPTORS = 1024;

export interface BrokerProcess {
  pid: number;
  info: NodeInfo;
  traced: TracedBroker;
}

/** Reads a link under /proc/PID, or gives '' if it has gone. */
export function procLink(pid: number, link: string): string {
  try {
    return readlinkSync(`/proc/${pid}/${link}`);
  } catch {
    return '';
  }
}

const readText = (pid: number, file: string): string =>
  Buffer.from(readProc(pid, file), 'latin1').toString();

/** The arguments after the main class, or null if the process is no Kafka server. */
function serverArguments(pid: number): string[] | null {
  // A shell or sudo that started the broker has the same words in its own command.
  if (!/\/java( \(deleted\))?$/.test(procLink(pid, 'exe'))) return null;
  const words = readText(pid, 'cmdline').split('\0');
  const main = words.findIndex((word) => /^kafka\.Kafka$|\.SupportedKafka$/.test(word));
  return main < 0 ? null : words.slice(main + 1);
}

export function runningBrokers(): number[] {
  const pids = readdirSync('/proc').map(Number);
  return pids.filter((pid) => pid > 0 && serverArguments(pid) !== null);
}

/** Learns a broker's listeners and log directories from its own command line and settings. */
export async function inspectBroker(pid: number, serverProps?: string): Promise<BrokerProcess> {
  const [file, ...rest] = serverArguments(pid) ?? [];
  if (file === undefined) throw notABroker(pid);
  const [root, cwd] = [`/proc/${pid}/root`, procLink(pid, 'cwd')];
  const written = await readProperties(serverProps ?? root + resolve(cwd, file)).catch(
    (error: unknown) => {
      throw new UserError(messageOf(error), "Name the broker's settings with --server-props.");
    },
  );
  const overrides = rest.map((word) => word.replace(/^--override=?/, '')).join('\n');
  const settings = brokerSettings({ ...written, ...parseProperties(overrides) }, cwd);
  const dirs = await Promise.all(settings.logDirs.map((path) => locate(pid, path)));
  const uid = Number(/^Uid:\s+(\d+)/m.exec(readProc(pid, 'status'))?.[1]);
  return {
    pid,
    info: { ...settings, logDirs: dirs.map(({ path, source }) => ({ path, device: source })) },
    traced: { id: settings.id, uid, listeners: settings.listeners, logDirs: dirs },
  };
}

/** The mount table has the device that the probes see. On btrfs and overlayfs, `stat` has another. */
async function locate(pid: number, path: string): Promise<TracedLogDir & { source: string }> {
  const hostPath = `/proc/${pid}/root${path}`;
  // One lost directory must not keep the others from being watched.
  const handle = await open(hostPath, O_PATH).catch(() => null);
  const mountId = /^mnt_id:\s+(\d+)/m.exec(readProc(process.pid, `fdinfo/${handle?.fd}`))?.[1];
  await handle?.close();
  const entry = new RegExp(`^${mountId} \\d+ (\\d+):(\\d+) .* - \\S+ (\\S+)`, 'm');
  const [, major, minor, source = 'an unknown device'] =
    entry.exec(readText(pid, 'mountinfo')) ?? [];
  return { path, hostPath, source, device: deviceNumber(Number(major), Number(minor)) };
}

/** The log that a broker writes: its server.log, or else the file that takes its output. */
export function logFileOf(pid: number): string | null {
  const opened = Array.from({ length: LOW_DESCRIPTORS }, (_, fd) => procLink(pid, `fd/${fd}`));
  const serverLog = opened.find((path) => basename(path) === 'server.log');
  if (serverLog !== undefined) return serverLog;
  const output = statSync(`/proc/${pid}/fd/1`, { throwIfNoEntry: false });
  return output?.isFile() ? (opened[1] ?? null) : null;
}

function notABroker(pid: number): UserError {
  const brokers = runningBrokers();
  return new UserError(
    isAlive(pid)
      ? `Process ${pid} is not a JVM that runs kafka.Kafka.`
      : `There is no process ${pid}.`,
    brokers.length > 0
      ? `Give --pid one of the brokers here: ${brokers.join(', ')}.`
      : 'No broker is running on this machine. Start one first.',
  );
}
