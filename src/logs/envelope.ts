import { startsRecord } from './layout.ts';

const isoTime = String.raw`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)`;
const syslogTime = String.raw`[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d{1,9})?`;

/** What tools put before every line. A group names the process that wrote the line. */
const prefix = new RegExp(
  [
    // docker compose and swarm
    String.raw`([\w.@-]{1,200}) {1,200}\| ?`,
    // kubectl --prefix
    String.raw`\[pod/([^\]\n]{1,400})\] ?`,
    // journald and syslog
    String.raw`(?:${syslogTime}|${isoTime}) (?!Caused by)([\w.-]{1,255} [\w./@-]{1,200}(?:\[\d+\])?):(?!\S) ?`,
    // docker and kubectl --timestamps, and a container runtime's own files
    String.raw`${isoTime}(?: std(?:out|err) [FP])? `,
    // stern, for the pods of a stateful set
    String.raw`([a-z][a-z\d.-]{0,200}-\d+ [a-z][a-z\d-]{0,62}) `,
  ].join('|'),
  'y',
);
const MAX_PREFIXES = 4;

export interface Envelope {
  /** The container, pod or unit that wrote the line. Empty if nothing names one. */
  source: string;
  /** Where the process's own text starts. */
  start: number;
}

/** Reads the prefixes of the line that starts at `start`. */
export function openEnvelope(text: string, start: number): Envelope {
  let source = '';
  for (let depth = 0; depth < MAX_PREFIXES; depth++) {
    prefix.lastIndex = start;
    const match = prefix.exec(text);
    // A layout may begin with a time or "LEVEL |" of its own.
    if (match === null || startsRecord(text, start)) break;
    const name = match[1] ?? match[2] ?? match[3] ?? match[4];
    if (name !== undefined) source = source === '' ? name : `${source} ${name}`;
    start += match[0].length;
  }
  return { source, start };
}

// eslint-disable-next-line no-control-regex -- colour codes begin with the escape character
const colourCode = /\x1b\[[\d;]{0,40}[mK]/g;

/** Undoes what a terminal adds, and the no-break spaces of a paste from a web page. */
export function plainText(text: string): string {
  const uncoloured = text.includes('\x1b') ? text.replace(colourCode, '') : text;
  return text.includes('\u00a0') ? uncoloured.replaceAll('\u00a0', ' ') : uncoloured;
}
