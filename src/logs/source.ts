import type { LogRecord } from '../model/log.ts';
import { Draft } from './draft.ts';
import { exceptionIn, isFrame } from './exceptions.ts';
import type { Wrapped } from './json-layout.ts';
import { readJson } from './json-layout.ts';
import { JsonObjects } from './json-objects.ts';
import { isFromKafka } from './kafka-signs.ts';
import { readHeadline } from './layout.ts';

/** Where a record was found. */
export interface Origin {
  /** The container, pod or unit in the lines' prefix. Empty if there is none. */
  source: string;
  /** The number of its first line. */
  line: number;
  /** Whether this record, or an earlier one from its source, shows that Kafka wrote it. */
  kafka: boolean;
}

export type RecordHandler = (record: LogRecord, origin: Origin) => void;

/** What was read and never emitted. */
export interface Unemitted {
  routineRecords: number;
  /** JSON objects that do not parse. */
  brokenRecords: number;
}

/** The lines of one process, and the record that it is in the middle of. */
export class Source {
  readonly name: string;
  /** See `Origin.kafka`. */
  kafka = false;
  readonly #onRecord: RecordHandler;
  readonly #unemitted: Unemitted;
  readonly #json = new JsonObjects();
  #started = false;
  #draft: Draft | null = null;
  /** A first line that is parsed only if a trace follows it. */
  #deferred: string | null = null;
  #firstLine = 0;

  constructor(name: string, onRecord: RecordHandler, unemitted: Unemitted) {
    this.#unemitted = unemitted;
    this.name = name;
    this.#onRecord = onRecord;
  }

  /** Takes a line without its prefix. If it only wraps other lines, they are returned. */
  push(line: string, number: number): Wrapped | null {
    if (isFrame(line)) return this.#continue(line, number);
    const text = line.trimStart();
    if (text === '') return null;
    const json = this.#json.push(line);
    const found = json === null ? readHeadline(text) : readJson(json);
    if (found === null && json !== null) this.#unemitted.brokenRecords++;
    if (found === null) return this.#json.open ? null : this.#continue(line, number);
    if ('text' in found) return found;
    this.#open(found, number);
    return null;
  }

  /** Takes the first line of a record that is routine unless a trace follows. */
  defer(line: string, number: number): void {
    this.close();
    this.#deferred = line;
    this.#firstLine = number;
  }

  close(): void {
    this.#json.reset();
    if (this.#deferred !== null) this.#unemitted.routineRecords++;
    this.#deferred = null;
    if (this.#draft === null) return;
    const record = this.#draft.finish();
    this.#draft = null;
    this.kafka ||= isFromKafka(record);
    this.#onRecord(record, { source: this.name, line: this.#firstLine, kafka: this.kafka });
  }

  compact(): void {
    this.#draft?.compact();
  }

  #open(record: LogRecord, number: number): void {
    this.close();
    this.#started = true;
    this.#draft = new Draft(record);
    this.#firstLine = number;
  }

  #continue(line: string, number: number): null {
    if (this.#deferred !== null) {
      this.#draft = new Draft(readHeadline(this.#deferred)!);
      this.#deferred = null;
    } else if (!this.#started && exceptionIn(line) !== undefined) {
      // The log was cut, or the JVM died before it logged. Only the second is known to be loud.
      const level = line.startsWith('Exception in thread') ? 'ERROR' : 'INFO';
      this.#open({ time: null, level, logger: null, message: '', trace: '' }, number);
    }
    this.#draft?.add(line);
    return null;
  }
}
