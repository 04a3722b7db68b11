import { styleText } from 'node:util';
import type { Status, Verdict } from '../model/results.ts';
import { printable } from '../model/text.ts';

type Colour = 'red' | 'yellow' | 'green' | 'magenta';

export const colours: Record<Status | Verdict, Colour> = {
  pass: 'green',
  correct: 'green',
  known: 'yellow',
  fail: 'red',
  misclassified: 'red',
  silent: 'red',
  inconclusive: 'magenta',
  'not-triggered': 'magenta',
};

/** Colour only adds emphasis: the word says it all. */
export function highlight(word: Status | Verdict, colour: boolean): string {
  const text = word.toUpperCase();
  return colour ? styleText(['bold', colours[word]], text, { validateStream: false }) : text;
}

/** Pads each column to its widest cell. Columns listed in `right` hold numbers. */
export function table(rows: string[][], right: number[] = []): string[] {
  const width = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number): string =>
    right.includes(column) ? cell.padStart(width(column)) : cell.padEnd(width(column));
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

export function shorten(text: string, length: number): string {
  const line = text.replace(/\s+/g, ' ');
  return line.length > length ? `${line.slice(0, length - 3)}...` : line;
}

/** The first row is the header. Cells are escaped, so that users' text stays text. */
export function markdownTable([header = [], ...rows]: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.map(markdownText).join(' | ')} |`;
  return [line(header), `|${' --- |'.repeat(header.length)}`, ...rows.map(line)];
}

export function markdownText(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>|&~]/g, '\\$&');
}

/** Quotes a word for a command that the user may paste into a shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Joins blocks of lines, with a blank line after each that is not empty. */
export function markdownSections(sections: string[][]): string {
  return sections.map((lines) => (lines.length > 0 ? `${lines.join('\n')}\n\n` : '')).join('');
}
