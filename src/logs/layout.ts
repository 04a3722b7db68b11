import type { LogLevel, LogRecord } from '../model/log.ts';

export const levels: readonly LogLevel[] = ['INFO', 'DEBUG', 'TRACE', 'WARN', 'ERROR', 'FATAL'];

const clock = String.raw`\d\d:\d\d:\d\d(?:[.,:]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| UTC)?`;
const date = String.raw`\d\d\d\d[-/]\d\d[-/]\d\d|\d\d?[-/. ](?:\d\d?|[A-Z][a-z]{2})[-/. ]\d{2,4}`;
const timestamp = `(?:(?:${date})[ T])?${clock}`;
// A thread, as opposed to a level in brackets or the prefix that kubectl adds.
const bracketed = String.raw`\[(?!pod/|${levels.join('|')})[^\]\n]{1,200}\]`;

/** A pattern for the start of a record: the time and perhaps a thread, then one of the levels. */
export function headPattern(among: readonly LogLevel[]): string {
  const level = among.join('|');
  return String.raw`(?:\[?(${timestamp})\]?[ \t|-]+)?(?:${bracketed} {1,3}){0,2}?\[?(${level})(?:ING)?(?: ?\])?[ \t]`;
}

const head = new RegExp(headPattern(levels), 'y');
// A time and a level side by side mark a record, whatever a log shipper has put before them.
const buriedHead = new RegExp(
  String.raw`^.{1,300}?\[?(${timestamp})\]? (?:${bracketed} )?(${levels.join('|')}) `,
);
const lateTime = new RegExp(String.raw`^\[?(${timestamp})\]? +`);

const className = String.raw`[A-Za-z][\w$]{0,99}(?:\.[\w$]{1,99}){0,12}`;
const qualified = String.raw`[a-z]\w{0,99}(?:\.[\w$]{1,99}){1,12}`;
const trailingLogger = new RegExp(String.raw`^ \((${qualified})\)(?: \[.{1,300}\])?$`);
/** Layouts that name the logger before the message. */
const leadingLoggers = [
  // Quarkus: [logger] (thread) message
  String.raw`\[(${qualified})\] \(.{1,200}?\) `,
  // Debezium: [thread:Logger@line] - message
  String.raw`\[.{1,200}?:(${className})@[\d?]+\] - `,
  // Strimzi, Confluent's operator and Logback: [thread] Logger:line method - message
  String.raw`(?:\[.{1,200}?\] +)?(${className})(?::[\d?-]+| [\w$<>]+)? +- `,
  // Cloudera: logger: message
  String.raw`(${qualified}): `,
].map((pattern) => new RegExp(`^${pattern}`));

export function startsRecord(text: string, start: number): boolean {
  head.lastIndex = start;
  return head.test(text);
}

/** The record that a line starts, in any pattern layout. */
export function readHeadline(line: string): LogRecord | null {
  head.lastIndex = 0;
  const match = head.exec(line) ?? buriedHead.exec(line);
  if (match === null) return null;
  let text = line.slice(match[0].length).trim();
  const late = lateTime.exec(text);
  if (late !== null) text = text.slice(late[0].length);
  const { logger, message } = splitTrailingLogger(text) ?? splitLeadingLogger(text);
  const time = late?.[1] ?? match[1] ?? null;
  return { time, level: match[2] as LogLevel, logger, message, trace: '' };
}

type Parts = Pick<LogRecord, 'logger' | 'message'>;

/** Apache's layout puts the logger after the message, so on its last line if it has several. */
export function splitTrailingLogger(text: string): Parts | null {
  // Strimzi adds the thread, whose name may hold parentheses, but never after a space.
  const start = text.lastIndexOf(' (');
  const match = start < 0 ? null : trailingLogger.exec(text.slice(start));
  return match && { logger: match[1]!, message: text.slice(0, start) };
}

function splitLeadingLogger(text: string): Parts {
  for (const pattern of leadingLoggers) {
    const match = pattern.exec(text);
    if (match !== null) return { logger: match[1]!, message: text.slice(match[0].length) };
  }
  return { logger: null, message: text };
}
