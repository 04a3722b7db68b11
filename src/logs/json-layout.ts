import type { LogRecord } from '../model/log.ts';
import { levels, readHeadline } from './layout.ts';

type Fields = Record<string, unknown>;

/** Lines of a log that Docker, journald or a log shipper has wrapped in JSON. */
export interface Wrapped {
  source: string;
  text: string;
}

// The names that Log4j's layouts and templates (ECS, GELF, Logstash) and Quarkus use.
const keys = {
  level: ['level', 'log.level', 'severity', 'levelname', 'loglevel', 'log_level', 'priority'],
  message: ['message', 'msg', 'short_message', '@message'],
  logger: ['logger', 'loggerName', 'logger_name', 'log.logger', '_logger', 'category', 'class'],
  time: ['@timestamp', 'timestamp', 'time', 'ts', 'date', 'instant'],
  thrown: ['exception', 'thrown', 'error', 'throwable'],
  stack: ['stack_trace', 'stacktrace', 'stackTrace', 'error.stack_trace', 'full_message'],
  frames: ['extendedStackTrace', 'stackTrace', 'stacktrace', 'frames'],
  type: ['exception_class', 'exceptionType', 'className', 'class', 'name', 'type'],
  detail: ['exception_message', 'message', 'localizedMessage'],
  cause: ['cause', 'causedBy.exception'],
  wrapped: ['log', 'MESSAGE', 'textPayload', 'line'],
  source: ['kubernetes.pod_name', 'resource.labels.pod_name', 'CONTAINER_NAME', '_PID'],
} as const;

const levelAliases: Fields = { WARNING: 'WARN', SEVERE: 'ERROR', CRITICAL: 'FATAL' };
/** GELF gives syslog's numbers. */
const syslogLevels = ['FATAL', 'FATAL', 'FATAL', 'ERROR', 'WARN', 'INFO', 'INFO', 'DEBUG'];
const MAX_CAUSES = 50;

/** What a JSON object holds: a record, or else wrapped lines. Null if it does not parse. */
export function readJson(json: string): LogRecord | Wrapped | null {
  let fields: unknown;
  try {
    fields = JSON.parse(json);
  } catch {
    return null;
  }
  const wrapped = textAt(fields, keys.wrapped);
  const message = textAt(fields, keys.message) ?? wrapped ?? '';
  const logger = textAt(fields, keys.logger) ?? null;
  const level = levelOf(fields);
  if (
    level !== undefined &&
    (logger !== null || (wrapped === undefined && !readHeadline(message)))
  ) {
    const [first = '', ...rest] = message.split(/\r?\n/);
    const trace = [...rest, ...traceOf(fields)].join('\n').trimEnd();
    return { time: timeOf(fields), level, logger, message: first, trace };
  }
  return { source: textAt(fields, keys.source) ?? '', text: wrapped ?? message };
}

function levelOf(fields: unknown): LogRecord['level'] | undefined {
  const number = at(fields, 'level');
  const name =
    typeof number === 'number' ? syslogLevels[number] : textAt(fields, keys.level)?.toUpperCase();
  return levels.find((level) => level === name || level === levelAliases[name ?? '']);
}

function timeOf(fields: unknown): string | null {
  const text = textAt(fields, keys.time);
  if (text !== undefined) return text.slice(0, 64);
  const epoch = Number(
    at(fields, 'instant.epochSecond') ?? at(fields, 'timeMillis') ?? at(fields, 'timestamp') ?? NaN,
  );
  // As seconds, 1e11 is in the year 5138.
  return new Date(epoch < 1e11 ? epoch * 1000 : epoch).toJSON();
}

/** The exception as Java would have printed it. */
function traceOf(fields: unknown): string[] {
  const flat = { type: at(fields, 'error.type'), message: at(fields, 'error.message') };
  const stack = textAt(fields, keys.stack);
  if (stack !== undefined) return printed({ ...flat, stack_trace: stack });
  const lines: string[] = [];
  let thrown: unknown = firstAt(fields, keys.thrown) ?? flat;
  for (let depth = 0; thrown !== undefined && depth < MAX_CAUSES; depth++) {
    const text = printed(thrown).join('\n');
    lines.push(depth === 0 ? text : `Caused by: ${text}`);
    thrown = firstAt(thrown, keys.cause);
  }
  return lines;
}

function printed(thrown: unknown): string[] {
  if (typeof thrown === 'string') return [thrown];
  const type = textAt(thrown, keys.type);
  const first = type && [type, textAt(thrown, keys.detail)].filter(Boolean).join(': ');
  const stack = textAt(thrown, keys.stack);
  if (stack !== undefined) return !first || stack.startsWith(type) ? [stack] : [first, stack];
  const frames = firstAt(thrown, keys.frames);
  return first ? [first, ...(Array.isArray(frames) ? frames.map(printedFrame) : [])] : [];
}

function printedFrame(frame: unknown): string {
  if (typeof frame === 'string') return `\tat ${frame.replace(/^\s*at /, '')}`;
  const type = textAt(frame, ['class', 'className']) ?? '?';
  return `\tat ${type}.${textAt(frame, ['method', 'methodName']) ?? '?'}()`;
}

/** A dotted name may be one key, or a path through nested objects. */
function at(value: unknown, name: string): unknown {
  if (typeof value !== 'object' || value === null) return undefined;
  const direct = (value as Fields)[name] ?? undefined;
  const dot = direct === undefined ? name.indexOf('.') : -1;
  return dot < 0 ? direct : at((value as Fields)[name.slice(0, dot)], name.slice(dot + 1));
}

function firstAt(value: unknown, names: readonly string[]): unknown {
  return names.map((name) => at(value, name)).find((found) => found !== undefined);
}

function textAt(value: unknown, names: readonly string[]): string | undefined {
  for (const name of names) {
    const found = at(value, name);
    if (typeof found === 'string') return found;
  }
  return undefined;
}
