import type { Diagnosis, LogLabel, LogRecord } from '../model/log.ts';
import { storageCauses } from '../model/log.ts';
import { errnosIn } from './errno.ts';
import { exceptionIn, exceptionsIn } from './exceptions.ts';
import { isRoutine, quietLevels } from './routine.ts';
import type { Rule } from './rules.ts';
import {
  mappedFileFault,
  rules,
  unexplainedDisconnect,
  unexplainedStorageFailure,
} from './rules.ts';

type Facts = Pick<
  Diagnosis,
  'label' | 'errno' | 'exception' | 'storageException' | 'directoryFailed'
>;

/** What a record is about. */
export interface Judgement extends Facts {
  rule: Rule | null;
  /** The message and the first line of each exception. */
  evidence: string;
}

const routine: Facts = {
  label: 'other',
  errno: null,
  exception: null,
  storageException: false,
  directoryFailed: false,
};

const disconnect = /Connection with \S+ (?:\(channelId=\S+ )?disconnected|Error in I\/O with/;
const tlsHeadline = /SSL [Hh]andshake failed/;
const networkHeadline =
  /Unexpected error from|Closing socket for|Error (?:sending|in response for) fetch request|[Cc]onnection (?:to|from|id) |disconnected|Error while accepting connection/;
const directoryFailure =
  /Stopp(?:ing|ed) serving (?:replicas|logs) in dir|failed log directory|failure on log directory|Shutdown broker because .{0,20}log dir|communicate offline log dir/;
const storageHeadline =
  /(?:Error|Exception) (?:occurred )?while .{0,300}(?: in dir|log dir|checkpoint file|highwatermark file)|Failed to (?:clean up log|create or validate data dir)|Disk error while|Failed to read .{1,300} at position|during logs loading|Could not find offset index/;
const fileFrames = /sun\.nio\.fs\.|\.File\w+\.\w+\(|kafka\.log\.|kafka\.storage\.internals\./;
const sendFrames = /FileRecords\.writeTo|\.transferFrom\b|\.transferTo/;
const ioException = /IOException|StorageException|FileSystemException|FileNotFoundException/;

/** Finds the rule that a record meets, and the label that the broker gave it. */
export function judge(record: LogRecord): Judgement {
  const { message, trace } = record;
  if (isRoutine(record)) return { rule: null, evidence: message, ...routine };
  const loud = !quietLevels.includes(record.level);
  const exceptions = exceptionsIn(trace);
  const exception = exceptions.at(-1) ?? exceptionIn(message) ?? null;
  const evidence = [message, ...exceptions].join('\n');
  const storageException = evidence.includes('KafkaStorageException');
  const disconnected = disconnect.test(message);
  const directoryFailed =
    !disconnected &&
    (directoryFailure.test(message) || (loud && /LogDirFailureChannel$/.test(record.logger ?? '')));
  const saysStorage =
    directoryFailed || storageException || (loud && storageHeadline.test(message));
  // A closed channel or an end of file may be a socket's or a file's. The send path has both.
  const aboutFiles = saysStorage || (!disconnected && fileFrames.test(trace) && !sendsFile(record));

  const found = firstRule(evidence, aboutFiles);
  let rule = found.rule;
  if (saysStorage && (directoryFailed || exception === null || ioException.test(evidence))) {
    rule ??= unexplainedStorageFailure;
  }
  if (disconnected) rule ??= unexplainedDisconnect;
  const showsStorage =
    loud && rule !== null && rule !== mappedFileFault && storageCauses.includes(rule.cause);
  const label = disconnected ? 'network' : labelOf(message, saysStorage || showsStorage);
  return {
    rule,
    evidence,
    label,
    errno: found.errno,
    exception,
    storageException,
    directoryFailed,
  };
}

/** Whether the stack passes through the code that sends file bytes to a socket. */
export function sendsFile(record: LogRecord): boolean {
  return sendFrames.test(record.trace);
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

function labelOf(message: string, storage: boolean): LogLabel {
  if (storage) return 'storage';
  if (tlsHeadline.test(message)) return 'tls';
  return networkHeadline.test(message) ? 'network' : 'other';
}
