import blessed from 'blessed';
import type { Place } from './layout.ts';
import { type Line, paint, type Size } from './spans.ts';

export function boxOptions({ border, ...area }: Place, label: string): blessed.Widgets.BoxOptions {
  return { ...area, ...(border ? { border: { type: 'line' }, label: ` ${label} ` } : {}) };
}

/** A rectangle of text. Blessed's tags are off, so braces in a log line are only braces. */
export class Pane {
  /** Inside the border. */
  readonly size: Size;
  readonly box: blessed.Widgets.BoxElement;
  readonly #colour: boolean;
  #content = '';

  constructor(screen: blessed.Widgets.Screen, place: Place, label: string, colour: boolean) {
    const frame = place.border ? 2 : 0;
    this.size = { width: place.width - frame, height: place.height - frame };
    this.box = blessed.box({ ...boxOptions(place, label), screen, tags: false, wrap: false });
    this.#colour = colour;
    screen.append(this.box);
  }

  show(lines: Line[]): void {
    const { width, height } = this.size;
    const painted = lines.slice(0, height).map((line) => paint(line, width, this.#colour));
    const content = painted.join('\n');
    if (content !== this.#content) this.box.setContent((this.#content = content));
  }
}
