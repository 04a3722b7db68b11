import type { LogRecord } from '../model/log.ts';
import { KiB } from '../model/units.ts';
import { exceptionIn, isFrame } from './exceptions.ts';
import { splitTrailingLogger } from './layout.ts';

const MAX_LINE = 16 * KiB;
const MAX_FRAMES = 32 * KiB;
const MAX_TRACE = 64 * KiB;

/** Cuts out the middle of a long text. The logger and an inline exception are at the end. */
export function shorten(text: string, limit: number = MAX_LINE): string {
  return text.length <= limit ? text : `${text.slice(0, limit / 2)} … ${text.slice(3 - limit / 2)}`;
}

/** A record whose trace is still arriving. It keeps a bounded part, and always the last cause. */
export class Draft {
  readonly #record: LogRecord;
  #lines: string[] = [];
  #size = 0;
  #lastCause: string | undefined;

  constructor(record: LogRecord) {
    this.#record = record;
    record.message = shorten(record.message);
    if (record.trace !== '') for (const line of record.trace.split(/\r?\n/)) this.add(line);
  }

  add(line: string): void {
    const frame = isFrame(line);
    const text = shorten(line);
    if (!frame) this.#record.logger ??= splitTrailingLogger(text)?.logger ?? null;
    if (this.#size < (frame ? MAX_FRAMES : MAX_TRACE)) {
      this.#lines.push(text);
      this.#size += text.length + 1;
    } else if (!frame && exceptionIn(text) !== undefined) {
      this.#lastCause = text;
    }
  }

  /** Copies the lines into one string, since each keeps alive the block that it was cut from. */
  compact(): void {
    if (this.#lines.length > 1) this.#lines = [this.#lines.join('\n')];
  }

  finish(): LogRecord {
    if (this.#lastCause !== undefined) this.#lines.push(this.#lastCause);
    this.#record.trace = this.#lines.join('\n');
    return this.#record;
  }
}
