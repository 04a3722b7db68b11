/** The most items a window holds, whatever their age. It bounds memory in a storm. */
const CAPACITY = 20_000;

/** The most items that a look-up gives for one key. It keeps a storm's joins linear. */
const NEWEST_PER_KEY = 400;

interface Entry<Item> {
  item: Item;
  t: number;
  keys: string[];
}

/** Recent items, found by key, that leave in the order they came. */
export class Window<Item> {
  readonly #entries = new Set<Entry<Item>>();
  readonly #byKey = new Map<string, Item[]>();
  readonly #spanMs: number;
  readonly #onExpired: ((item: Item) => void) | undefined;

  constructor(spanMs: number, onExpired?: (item: Item) => void) {
    this.#spanMs = spanMs;
    this.#onExpired = onExpired;
  }

  add(item: Item, t: number, keys: string[]): void {
    this.#entries.add({ item, t, keys });
    for (const key of keys) {
      const items = this.#byKey.get(key);
      if (items) items.push(item);
      else this.#byKey.set(key, [item]);
      // No look-up reaches further back, and shifting a long array moves all of it.
      if (items && items.length > NEWEST_PER_KEY * 2) items.splice(0, NEWEST_PER_KEY);
    }
    if (this.#entries.size > CAPACITY) this.expire(t);
  }

  under(keys: string[]): Item[] {
    return keys.flatMap((key) => this.#byKey.get(key)?.slice(-NEWEST_PER_KEY) ?? []);
  }

  all(): Item[] {
    return Array.from(this.#entries, ({ item }) => item);
  }

  expire(now: number): void {
    const keep = this.#entries.size > CAPACITY ? CAPACITY * 0.9 : CAPACITY;
    for (const entry of this.#entries) {
      if (entry.t > now - this.#spanMs && this.#entries.size <= keep) break;
      this.#entries.delete(entry);
      for (const key of entry.keys) {
        const items = this.#byKey.get(key);
        if (items?.[0] === entry.item) items.shift();
        if (items?.length === 0) this.#byKey.delete(key);
      }
      this.#onExpired?.(entry.item);
    }
  }
}
