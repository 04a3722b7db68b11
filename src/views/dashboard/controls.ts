import { messageOf } from '../../model/errors.ts';
import type { Correlation } from '../../model/results.ts';
import type { Feed, ViewState } from '../../model/view.ts';
import { filterRows } from './table-panel.ts';

/** Something more that a key can do. Its answer, or its error, is shown in the footer. */
export interface Action {
  key: string;
  label: string;
  run(): Promise<string>;
}

const SEEK_SHARE = 0.05;
const moves: Record<string, number> = { up: -1, down: 1, pageup: -10, pagedown: 10 };

/** What the keys have chosen, and the state that they chose it from. */
export class Controls {
  mode: 'main' | 'filter' | 'evidence' | 'help' = 'main';
  filter = '';
  paused = false;
  message = '';
  /** Of the evidence or the help. */
  scroll = 0;
  state: ViewState;
  /** Null follows the newest row. A chosen row outlasts its place in the table. */
  #chosen: Correlation | null = null;
  readonly #feed: Feed;
  readonly #actions: Action[];
  readonly #host: { quit: () => void; say: (text: string) => void };

  constructor(
    feed: Feed,
    actions: Action[],
    host: { quit: () => void; say: (text: string) => void },
  ) {
    this.#feed = feed;
    this.#actions = actions;
    this.#host = host;
    this.state = feed.state();
  }

  refresh(): void {
    if (!this.paused) this.state = this.#feed.state();
  }

  selection(): { rows: Correlation[]; index: number; row: Correlation | undefined } {
    const rows = filterRows(this.state, this.filter);
    const found = rows.findIndex(({ error }) => error === this.#chosen?.error);
    const gone = this.mode === 'evidence' ? this.#chosen : null;
    return { rows, index: Math.max(0, found), row: rows[found] ?? gone ?? rows[0] };
  }

  /** `key` is a printable character, or a name such as `enter`. */
  press(key: string): void {
    this.message = '';
    if (key === 'C-c') this.#host.quit();
    else if (this.mode === 'filter') this.#edit(key);
    else if (key === 'q') this.#host.quit();
    else if (this.mode === 'main') this.#command(key);
    else if (['escape', 'enter', '?'].includes(key)) this.mode = 'main';
    else this.scroll = Math.max(0, this.scroll + (moves[key] ?? 0));
  }

  #edit(key: string): void {
    if (key === 'escape') this.filter = '';
    if (key === 'escape' || key === 'enter') this.mode = 'main';
    else if (key === 'backspace') this.filter = this.filter.slice(0, -1);
    else if (key.length === 1) this.filter += key;
  }

  #command(key: string): void {
    const { rows, index, row } = this.selection();
    const move = moves[key];
    const action = this.#actions.find((one) => one.key === key);
    this.scroll = 0;
    if (move !== undefined) {
      this.#chosen = rows[Math.max(0, Math.min(rows.length - 1, index + move))] ?? null;
    } else if (key === 'enter' && row) {
      this.#chosen = row;
      this.mode = 'evidence';
    } else if (key === 'escape') {
      this.#chosen = null;
      this.filter = '';
    } else if (key === '/') this.mode = 'filter';
    else if (key === '?') this.mode = 'help';
    else if (action) {
      this.message = `${action.label}...`;
      void action.run().catch(messageOf).then(this.#host.say);
    } else if (this.#steer(key)) this.state = this.#feed.state();
  }

  /** Says whether the key was one that acts on the feed. */
  #steer(key: string): boolean {
    const { playback } = this.#feed;
    const steps: Record<string, () => void> = {
      ' ': () => {
        this.paused = !this.paused;
        playback?.setPaused(this.paused);
      },
      tab: () => this.#feed.nextHistory(),
      ...(playback && {
        left: () => playback.seek(-SEEK_SHARE),
        right: () => playback.seek(SEEK_SHARE),
        home: () => playback.seek(-1),
        end: () => playback.seek(1),
        n: () => playback.seekNextError(),
        '+': () => playback.changeSpeed(2),
        '-': () => playback.changeSpeed(0.5),
      }),
    };
    steps[key]?.();
    return key in steps;
  }
}
