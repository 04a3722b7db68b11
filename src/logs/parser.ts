import type { LogRecord } from '../model/log.ts';
import { KiB } from '../model/units.ts';
import { readHeadline } from './layout.ts';

const MAX_LINE = 16 * KiB;
const MAX_TRACE = 64 * KiB;

/** Gathers lines into records. A record is complete when the next one starts, or on `flush`. */
export class LogParser {
  readonly #onRecord: (record: LogRecord) => void;
  #open: LogRecord | null = null;

  constructor(onRecord: (record: LogRecord) => void) {
    this.#onRecord = onRecord;
  }

  push(line: string): void {
    const text = line.slice(0, MAX_LINE).trimEnd();
    const record = readHeadline(text);
    if (record !== null) {
      this.flush();
      this.#open = record;
    } else if (this.#open !== null && text !== '' && this.#open.trace.length < MAX_TRACE) {
      this.#open.trace += this.#open.trace === '' ? text : `\n${text}`;
    }
  }

  flush(): void {
    const record = this.#open;
    this.#open = null;
    if (record !== null) this.#onRecord(record);
  }
}
