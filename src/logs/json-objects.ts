import { MiB } from '../model/units.ts';

const MAX_INDENTED = MiB / 4;
// Log4j's JsonLayout indents by default, and exports put the objects in an array.
const opening = /^( {0,8})[[,]? ?\{$/;

/** Finds JSON objects in lines: one to a line, or indented over many. */
export class JsonObjects {
  #text: string | null = null;
  #closing = '';

  /** Whether an indented object has begun and not ended. */
  get open(): boolean {
    return this.#text !== null;
  }

  /** Returns the text of the object that the line completes. */
  push(line: string): string | null {
    const indent = opening.exec(line)?.[1];
    if (indent !== undefined && (!this.open || indent.length < this.#closing.length)) {
      this.#text = '{';
      this.#closing = `${indent}}`;
    } else if (this.#text !== null && line.startsWith(this.#closing)) {
      const whole = `${this.#text}}`;
      this.reset();
      return whole;
    } else if (this.#text !== null && line.startsWith(' ') && this.#text.length < MAX_INDENTED) {
      // The copy keeps no input block alive.
      this.#text += structuredClone(line);
    } else if (/^\s{0,8}\{ ?"/.test(line)) {
      return line.endsWith(',') ? line.slice(0, -1) : line;
    }
    return null;
  }

  reset(): void {
    this.#text = null;
  }
}
