import type { LogLabel, LogLevel, LogRecord } from '../model/log.ts';
import { storageCauses } from '../model/log.ts';
import { errnosIn } from './errno.ts';
import { exceptionIn, exceptionsIn } from './exceptions.ts';
import type { Rule } from './rules.ts';
import {
  mappedFileFault,
  rules,
  unexplainedDisconnect,
  unexplainedStorageFailure,
} from './rules.ts';

/** What a record is about. The fields mean what they do in a `Diagnosis`. */
export interface Judgement {
  rule: Rule | null;
  label: LogLabel;
  errno: string | null;
  exception: string | null;
  storageException: boolean;
  directoryFailed: boolean;
  /** The message and the exceptions' first lines. */
  evidence: string;
}

/**
 * A record at one of these levels, with no trace and none of the clues, is routine: no rule is
 * tried on it. That is what lets a scan pass over it.
 */
export const quietLevels: readonly LogLevel[] = ['INFO', 'DEBUG', 'TRACE'];
export const clues: readonly string[] = [
  'xception',
  'Error',
  'Failed',
  'ke failed',
  'Connection with',
  'Stopping serving',
];

const disconnect = /Connection with \S+ (?:\(channelId=\S+ )?disconnected|Error in I\/O with/;
const tlsHeadline = /SSL [Hh]andshake failed/;
const networkHeadline =
  /Unexpected error from|Closing socket for|Error (?:sending|in response for) fetch request|[Cc]onnection (?:to|from|id) |disconnected|Error while accepting connection/;
const directoryFailure =
  /Stopp(?:ing|ed) serving (?:replicas|logs) in dir|failed log directory|failure on log directory|Shutdown broker because .{0,20}log dir|communicate offline log dir/;
const storageHeadline =
  /(?:Error|Exception) while .{0,300} in dir|checkpoint file|highwatermark file|Error while loading log dir|Failed to (?:clean up log|create or validate data dir)|Disk error while|Failed to read .{1,300} at position|during logs loading|Could not find offset index/;
const fileFrames = /\.(?:FileChannelImpl|FileRecords|LogSegment|FileInputStream|CheckpointFile)\./;

export function judge(record: LogRecord): Judgement {
  const { message, trace } = record;
  const quiet = quietLevels.includes(record.level);
  const routine = quiet && trace === '' && !clues.some((clue) => message.includes(clue));
  const headline = routine ? '' : message;
  const exceptions = exceptionsIn(trace);
  const evidence = [headline, ...exceptions].join('\n');
  const storageException = evidence.includes('KafkaStorageException');
  const directoryFailed =
    directoryFailure.test(headline) ||
    (!quiet && (record.logger?.endsWith('LogDirFailureChannel') ?? false));
  const disconnected = disconnect.test(headline);
  const saysStorage =
    directoryFailed || storageException || (!quiet && storageHeadline.test(headline));
  const aboutFiles = saysStorage || (!disconnected && !quiet && fileFrames.test(trace));

  const { rule, errno } = firstRule(evidence, aboutFiles && !onSendPath(record, saysStorage));
  const showsStorage =
    !quiet && rule !== null && rule !== mappedFileFault && storageCauses.includes(rule.cause);
  return {
    rule: rule ?? fallback(record, directoryFailed || storageException, disconnected),
    label: disconnected ? 'network' : labelOf(headline, saysStorage || showsStorage),
    errno,
    exception: exceptions.at(-1) ?? exceptionIn(headline) ?? null,
    storageException,
    directoryFailed,
    evidence,
  };
}

/** Whether the stack passes through the code that sends file bytes to a socket. */
export function sendsFile(record: LogRecord): boolean {
  return /FileRecords\.writeTo|\.transferFrom\b|\.transferTo/.test(record.trace);
}

function onSendPath(record: LogRecord, saysStorage: boolean): boolean {
  return !saysStorage && sendsFile(record);
}

function firstRule(evidence: string, aboutFiles: boolean): Pick<Judgement, 'rule' | 'errno'> {
  const errnos = errnosIn(evidence);
  for (const rule of rules) {
    if (rule.subject === (aboutFiles ? 'sockets' : 'files')) continue;
    const errno = errnos.find((candidate) => rule.errnos?.includes(candidate));
    if (errno !== undefined || rule.text?.test(evidence)) {
      return { rule, errno: rule === mappedFileFault ? 'SIGBUS' : (errno ?? null) };
    }
  }
  return { rule: null, errno: errnos.at(-1) ?? null };
}

function fallback(record: LogRecord, storageFailed: boolean, disconnected: boolean): Rule | null {
  const loud = !quietLevels.includes(record.level);
  if (storageFailed) return unexplainedStorageFailure;
  if (loud && /(?:Error|Exception) while .{0,300} in dir|Disk error while/.test(record.message)) {
    return unexplainedStorageFailure;
  }
  return disconnected ? unexplainedDisconnect : null;
}

function labelOf(headline: string, storage: boolean): LogLabel {
  if (storage) return 'storage';
  if (tlsHeadline.test(headline)) return 'tls';
  return networkHeadline.test(headline) ? 'network' : 'other';
}
