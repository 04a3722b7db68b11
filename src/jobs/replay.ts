import { join } from 'node:path';
import { Overview } from '../checks/overview.ts';
import { readHistory, readRunFolder } from '../history/reader.ts';
import type { HistoryEvent } from '../model/events.ts';
import { formatSpan } from '../model/units.ts';
import type { Feed, Playback, ViewState } from '../model/view.ts';

const SPEEDS = { slowest: 1 / 16, fastest: 4096 };

/** Long enough for the log to have been read past an error. */
const VERDICT_MS = 2000;

/** Plays the histories of a run folder through the same checks that judged them live. */
export class Replay implements Feed, Playback {
  readonly playback: Playback = this;
  readonly #recordings: HistoryEvent[][];
  #shown = 0;
  #events: HistoryEvent[] = [];
  #span = { first: 0, last: 0 };
  #overview = new Overview();
  #played = 0;
  #cursor = 0;
  #movedAt = performance.now();
  #speed = 1;
  #paused = false;

  private constructor(recordings: HistoryEvent[][]) {
    this.#recordings = recordings;
    this.#load(0);
  }

  static async open(runDir: string): Promise<Replay> {
    const { folders } = await readRunFolder(runDir);
    return new Replay(await Promise.all(folders.map((name) => readHistory(join(runDir, name)))));
  }

  get histories(): number {
    return this.#recordings.length;
  }

  state(): ViewState {
    this.#advance();
    return this.#overview.state();
  }

  caption(): string {
    const { first, last } = this.#span;
    const which = this.histories > 1 ? `${this.#shown + 1}/${this.histories} ` : '';
    const position = this.#cursor < last ? formatSpan(this.#cursor - first) : 'end';
    return `${which}replay ${position} of ${formatSpan(last - first)}, ${this.#speed}x`;
  }

  nextHistory(): void {
    const atEnd = this.#cursor >= this.#span.last;
    this.#load((this.#shown + 1) % this.histories);
    if (atEnd && this.#paused) this.seek(1);
  }

  setPaused(paused: boolean): void {
    this.#advance();
    this.#paused = paused;
  }

  seek(share: number): void {
    const { first, last } = this.#span;
    this.#moveTo(Math.abs(share) < 1 ? this.#cursor + share * (last - first) : share * Infinity);
  }

  seekNextError(): void {
    const next = this.#events
      .slice(this.#played)
      .find((event) => event.type === 'kernel-error' && event.subject === 'file');
    if (next) this.#moveTo(next.t + VERDICT_MS);
  }

  changeSpeed(factor: number): void {
    this.#advance();
    this.#speed = Math.max(SPEEDS.slowest, Math.min(SPEEDS.fastest, this.#speed * factor));
  }

  #load(index: number): void {
    this.#shown = index;
    this.#events = this.#recordings[index] ?? [];
    // Nothing happens while the brokers start.
    const up = this.#events.find((event) => event.type === 'broker' && event.state === 'up');
    const first = (up ?? this.#events[0])?.t ?? 0;
    this.#span = { first, last: this.#events.reduce((last, { t }) => Math.max(last, t), first) };
    this.#cursor = Infinity;
    this.#moveTo(first);
  }

  #advance(): void {
    const elapsedMs = this.#paused ? 0 : performance.now() - this.#movedAt;
    this.#moveTo(this.#cursor + elapsedMs * this.#speed);
  }

  #moveTo(t: number): void {
    const cursor = Math.max(this.#span.first, Math.min(this.#span.last, t));
    // A fold cannot run backwards.
    if (cursor < this.#cursor) [this.#overview, this.#played] = [new Overview(), 0];
    this.#cursor = cursor;
    let event = this.#events[this.#played];
    for (; event && event.t <= cursor; event = this.#events[++this.#played]) {
      this.#overview.add(event);
    }
    this.#movedAt = performance.now();
  }
}
