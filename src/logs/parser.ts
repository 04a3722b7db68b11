import { openEnvelope, plainText } from './envelope.ts';
import type { RecordHandler, Unemitted } from './source.ts';
import { Source } from './source.ts';

const MAX_SOURCES = 64;

/**
 * Gathers lines into records, in bounded memory. A record is complete when the next one from
 * the same source starts, or on `flush`.
 */
export class LogParser {
  readonly unemitted: Unemitted = { routineRecords: 0, brokenRecords: 0 };
  readonly #onRecord: RecordHandler;
  readonly #unnamed: Source;
  readonly #named = new Map<string, Source>();
  #lines = 0;

  constructor(onRecord: RecordHandler) {
    this.#onRecord = onRecord;
    this.#unnamed = new Source('', onRecord, this.unemitted);
  }

  push(line: string): void {
    this.#lines++;
    this.#route(line, '', true);
  }

  /**
   * Like `push`, for a line without its prefix that starts a routine record. Unless a trace
   * follows, the record may only be counted, in `unemitted`.
   */
  pushRoutine(name: string, line: string): void {
    const source = this.#source(name);
    // Until Kafka has shown itself, any record may be the one that does so.
    if (source.kafka) source.defer(line, ++this.#lines);
    else source.push(line.trimEnd(), ++this.#lines);
  }

  /** Whether `skip` may be used. */
  get knowsKafka(): boolean {
    return this.#unnamed.kafka;
  }

  /** Counts routine records, of one line each and with no prefix, in place of pushing them. */
  skip(records: number): void {
    this.#lines += records;
    this.unemitted.routineRecords += records;
  }

  flush(): void {
    for (const source of this.#sources()) source.close();
  }

  /** Lets go of the blocks that the lines so far were cut from. */
  compact(): void {
    for (const source of this.#sources()) source.compact();
  }

  #route(line: string, outerSource: string, mayUnwrap: boolean): void {
    const text = plainText(line).trimEnd();
    const { source, start } = openEnvelope(text, text.startsWith('\ufeff') ? 1 : 0);
    const name = source || outerSource;
    const wrapped = this.#source(name).push(text.slice(start), this.#lines);
    if (wrapped === null || !mayUnwrap) return;
    for (const inner of wrapped.text.split('\n')) this.#route(inner, wrapped.source || name, false);
  }

  #source(name: string): Source {
    if (name === '') return this.#unnamed;
    let source = this.#named.get(name);
    if (source === undefined) {
      if (this.#named.size === MAX_SOURCES) this.#evict();
      source = new Source(name, this.#onRecord, this.unemitted);
      this.#named.set(name, source);
    }
    return source;
  }

  /** A journal names many short-lived processes. They go before a broker does. */
  #evict(): void {
    const sources = [...this.#named.values()];
    const source = sources.slice(0, MAX_SOURCES / 2).find(({ kafka }) => !kafka) ?? sources[0]!;
    source.close();
    this.#named.delete(source.name);
  }

  #sources(): Source[] {
    return [this.#unnamed, ...this.#named.values()];
  }
}
