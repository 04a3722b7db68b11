import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../model/errors.ts';
import { Appender } from './recorder.ts';
import { HISTORY_FILE } from './run-folder.ts';

/** The files of a rotated history, oldest first. */
export const historyFiles = ['history.3.jsonl', 'history.2.jsonl', 'history.1.jsonl', HISTORY_FILE];

/** Writes a history in a bounded amount of disk, by dropping its oldest quarter when it is full. */
export class RotatingHistory {
  readonly #folder: string;
  readonly #bytesPerFile: number;
  readonly #preamble: () => string;
  #file: Appender;
  #bytes = 0;
  #failure: unknown;

  /** `preamble` gives the lines that open each later file, so that it can be read alone. */
  constructor(folder: string, maxBytes: number, preamble: () => string) {
    this.#folder = folder;
    this.#bytesPerFile = maxBytes / historyFiles.length;
    this.#preamble = preamble;
    this.#file = new Appender(join(folder, HISTORY_FILE));
  }

  append(text: string): void {
    const bytes = Buffer.byteLength(text);
    if (this.#bytes + bytes > this.#bytesPerFile) this.#rotate();
    this.#bytes += bytes;
    this.#file.append(text);
  }

  /** Throws the first failure. Until then a full disk costs only history, and never an alert. */
  close(): void {
    this.#file.close();
    if (this.#failure === undefined) return;
    throw new UserError(
      `The history in ${this.#folder} has gaps: ${messageOf(this.#failure)}`,
      'Free some space there, or choose another folder with --out.',
    );
  }

  #rotate(): void {
    this.#bytes = 0;
    try {
      this.#file.close();
      const paths = historyFiles.map((name) => join(this.#folder, name));
      for (const [index, older] of paths.entries()) {
        const newer = paths[index + 1];
        if (newer !== undefined && existsSync(newer)) renameSync(newer, older);
      }
      this.#file = new Appender(join(this.#folder, HISTORY_FILE));
      const preamble = this.#preamble();
      this.#bytes = Buffer.byteLength(preamble);
      this.#file.append(preamble);
    } catch (error) {
      this.#failure ??= error;
    }
  }
}
