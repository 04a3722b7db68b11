import { Overview } from '../checks/overview.ts';
import type { HistoryEvent } from '../model/events.ts';
import type { Feed, ViewState } from '../model/view.ts';

/** Events as they happen, for a dashboard. It shows each history from when it begins. */
export class LiveFeed implements Feed {
  readonly #overviews = new Map<string, Overview>();
  #shown = 0;

  add(event: HistoryEvent, folder: string = ''): void {
    let overview = this.#overviews.get(folder);
    if (!overview) {
      this.#shown = this.#overviews.size;
      this.#overviews.set(folder, (overview = new Overview()));
    }
    overview.add(event);
  }

  get histories(): number {
    return this.#overviews.size;
  }

  state(): ViewState {
    return ([...this.#overviews.values()][this.#shown] ?? new Overview()).state();
  }

  caption(): string {
    return this.histories > 1 ? `${this.#shown + 1}/${this.histories} live` : 'live';
  }

  nextHistory(): void {
    this.show((this.#shown + 1) % Math.max(1, this.histories));
  }

  show(index: number): void {
    this.#shown = index;
  }
}
