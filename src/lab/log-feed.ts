import { classify } from '../logs/classify.ts';
import { LogParser } from '../logs/parser.ts';
import type { Emit } from '../model/events.ts';
import { type Diagnosis, isLoud, type LogRecord } from '../model/log.ts';
import { now } from '../model/units.ts';

/** A record with no successor is taken to be complete after this much quiet. */
const IDLE_MS = 150;

/** Turns a running broker's log lines into events, each stamped when its first line arrived. */
export class LogFeed {
  readonly #parser: LogParser;
  readonly #idle: NodeJS.Timeout;
  #openedAt: number | null = null;
  #lines = 0;

  /** A record that `intercept` claims, by returning true, stays out of the history. */
  constructor(
    broker: number,
    emit: Emit,
    intercept: (record: LogRecord, diagnosis: Diagnosis) => boolean = () => false,
  ) {
    this.#parser = new LogParser((record) => {
      const arrivedAt = this.#openedAt ?? now();
      this.#openedAt = null;
      const diagnosis = classify(record);
      if (intercept(record, diagnosis) || isRoutine(record, diagnosis)) return;
      emit({ type: 'log', broker, record, diagnosis }, arrivedAt);
    });
    // Timers run before pending input is read, so a busy process must look once more.
    this.#idle = setTimeout(() => {
      const lines = this.#lines;
      setImmediate(() => lines === this.#lines && this.flush());
    }, IDLE_MS).unref();
  }

  push(line: string): void {
    this.#lines++;
    this.#parser.push(line);
    this.#openedAt ??= now();
    this.#idle.refresh();
  }

  flush(): void {
    this.#parser.flush();
    this.#openedAt = null;
  }
}

function isRoutine({ level }: LogRecord, { cause, connection, exception }: Diagnosis): boolean {
  if (isLoud(level)) return false;
  return cause === 'none' && (connection === null || exception === null);
}
