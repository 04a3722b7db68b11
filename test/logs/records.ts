import fc from 'fast-check';
import { LogParser } from '../../src/logs/parser.ts';
import { Triage } from '../../src/logs/triage.ts';
import type { LogReport } from '../../src/model/log-report.ts';
import type { LogLevel, LogRecord } from '../../src/model/log.ts';

export const seeded = { seed: 16304, numRuns: 150 };
export const time = '2026-05-11 09:30:01,004';

export function record(
  level: LogLevel,
  logger: string,
  message: string,
  ...trace: string[]
): LogRecord {
  return { time, level, logger, message, trace: trace.join('\n') };
}

export function disconnect(exception: string, id = '10.0.0.1:9092-10.0.0.2:40112-2-0'): LogRecord {
  return record(
    'DEBUG',
    'org.apache.kafka.common.network.Selector',
    `[SocketServer listenerType=BROKER, nodeId=1] Connection with /10.0.0.2 (channelId=${id}) disconnected`,
    exception,
    '\tat org.apache.kafka.common.record.FileRecords.writeTo(FileRecords.java:305)',
  );
}

export function directoryFailure(exception: string, dir = '/data/a', topic = 'orders'): LogRecord {
  const message = `Error while appending records to ${topic}-0 in dir ${dir}`;
  return record('ERROR', 'kafka.server.LogDirFailureChannel', message, exception);
}

export function stopping(dir: string): LogRecord {
  return record('WARN', 'kafka.log.LogManager', `Stopping serving logs in dir ${dir}`);
}

export function failedFetch(...trace: string[]): LogRecord {
  const message =
    '[ReplicaManager broker=1] Error processing fetch with max size 9 from consumer on partition orders-3: x';
  return record('ERROR', 'kafka.server.ReplicaManager', message, ...trace);
}

export const rolled = record('INFO', 'kafka.log.LocalLog', 'Rolled new log segment (offset 7).');

export const anyRecord = fc.constantFrom(
  rolled,
  rolled,
  rolled,
  disconnect('java.io.IOException: Input/output error'),
  disconnect('java.io.EOFException'),
  { ...disconnect(''), trace: '' },
  { ...stopping('/data/a'), level: 'INFO' as const },
  { ...rolled, trace: 'java.io.IOException: Read-only file system' },
  { ...rolled, message: 'Retrying after java.io.IOException: Too many open files' },
  { ...rolled, message: 'Failed authentication with /10.0.0.2 (SSL handshake failed)' },
  directoryFailure('java.io.IOException: No space left on device'),
  failedFetch(
    'org.apache.kafka.common.KafkaException: x',
    'Caused by: java.io.IOException: I/O error',
  ),
);

type Layout = (record: LogRecord) => string[];

function pattern(head: (record: LogRecord) => string): Layout {
  return (r) => [head(r), ...(r.trace === '' ? [] : r.trace.split('\n'))];
}

function json(fields: (record: LogRecord) => object, indent?: number): Layout {
  return (r) => JSON.stringify(fields(r), null, indent).replaceAll('/', '\\/').split('\n');
}

export const apache = pattern((r) => `[${r.time}] ${r.level} ${r.message} (${r.logger})`);

export const layouts: Layout[] = [
  apache,
  pattern((r) => `${r.level} ${r.message} (${r.logger})`),
  pattern((r) => `${r.time} ${r.level} ${r.message} (${r.logger}) [thread-ListenerName(TLS)-0]`),
  pattern((r) => `2026-05-11 09:30:01 ${r.level.padEnd(5)} [main] ${r.logger}:66 - ${r.message}`),
  pattern((r) => `[${r.level}] ${r.time} [main] ${r.logger} error - ${r.message}`),
  pattern((r) => `09:30:01.004 [main] ${r.level.padEnd(5)} ${r.logger} - ${r.message}`),
  pattern((r) => `${r.time} ${r.level.padEnd(5)} [${r.logger}] (main) ${r.message}`),
  pattern((r) => `${r.time} - ${r.level.padEnd(5)} [main:${r.logger}@66] - ${r.message}`),
  pattern((r) => `${r.time} ${r.level} ${r.logger}: ${r.message}`),
  pattern((r) => `[${r.time}] \x1b[1;31m${r.level}\x1b[m ${r.message} (${r.logger})`),
  json(({ trace, logger, ...r }) => ({ ...r, logger_name: logger, stack_trace: trace })),
  json(({ trace, ...r }) => ({ ...r, exception: { stacktrace: trace } }), 2),
  json((r) => ({
    'log.level': r.level,
    log: { logger: r.logger },
    message: r.message,
    'error.stack_trace': r.trace,
  })),
];

export const prefixes: ((line: string, broker: number) => string)[] = [
  (line, n) => `kafka-${n}  | ${line}`,
  (line, n) => `\x1b[36mkafka_${n}  |\x1b[0m 2026-05-11T09:30:01.004512345Z ${line}\r`,
  (line, n) => `[pod/kafka-${n}/kafka] ${line}`,
  (line, n) => `demo-kafka-${n} kafka ${line}`,
  (line, n) => `May  1 09:30:01 host kafka-server-start.sh[${n}]: ${line}`,
  (line, n) => `2026-05-11T09:30:01+0000 host${n} java[7]: ${line}`,
  (line, n) => JSON.stringify({ log: `${line}\n`, kubernetes: { pod_name: `kafka-${n}` } }),
  (line, n) => JSON.stringify({ MESSAGE: line, _PID: String(n) }),
];

export function parse(lines: string[]): LogRecord[] {
  const records: LogRecord[] = [];
  const parser = new LogParser((found) => records.push(found));
  for (const line of lines) parser.push(line);
  parser.flush();
  return records;
}

export async function triage(blocks: Iterable<string>): Promise<LogReport> {
  const all = new Triage();
  await all.read('test.log', blocks);
  return all.report();
}
