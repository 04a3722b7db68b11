import type { HistoryEvent } from '../model/events.ts';
import type { LogCounts } from '../model/results.ts';

/** Counts the kinds of record that a patch to Kafka's error handling would change. */
export class Logged {
  readonly counts: LogCounts = { storageExceptions: 0, disconnects: 0, namingFile: 0 };
  readonly #faultedFiles: (string | undefined)[] = [];

  add(event: HistoryEvent): void {
    if (event.type === 'fault') this.#faultedFiles.push(event.file);
    if (event.type !== 'log' || this.#faultedFiles.length === 0) return;
    const { storageException, label, connection, files } = event.diagnosis;
    const isFaulted = (path: string): boolean =>
      this.#faultedFiles.some((file) => file !== undefined && path.endsWith(`/${file}`));
    if (storageException) this.counts.storageExceptions++;
    if (label === 'network' && connection) this.counts.disconnects++;
    if (files.some(isFaulted)) this.counts.namingFile++;
  }
}
