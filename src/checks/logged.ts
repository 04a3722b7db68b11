import type { HistoryEvent } from '../model/events.ts';
import type { LogCounts } from '../model/results.ts';
import { namesFile } from './match.ts';

/** Counts the kinds of record that a patch to Kafka's error handling would change. */
export class Logged {
  readonly counts: LogCounts = { storageExceptions: 0, disconnects: 0, namingFile: 0 };
  readonly #faultedFiles: (string | null)[] = [];

  add(event: HistoryEvent): void {
    if (event.type === 'fault') this.#faultedFiles.push(event.file ?? null);
    if (event.type !== 'log' || this.#faultedFiles.length === 0) return;
    const { storageException, label, connection } = event.diagnosis;
    if (storageException) this.counts.storageExceptions++;
    if (label === 'network' && connection) this.counts.disconnects++;
    if (this.#faultedFiles.some((file) => namesFile(event, file))) this.counts.namingFile++;
  }
}
