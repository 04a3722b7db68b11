import type { MapValues } from './decoder.ts';

/** Turns the running totals in bpftrace's maps into what was added since the last report. */
export class Counters {
  readonly #seen = new Map<string, bigint>();

  /** Keys that `isReady` refuses keep their growth for a later report. */
  growth(
    maps: Map<string, MapValues>,
    name: string,
    isReady: (key: number[]) => boolean = () => true,
  ): [key: number[], added: bigint][] {
    const values = maps.get(name) ?? {};
    const entries = Object.entries(typeof values === 'object' ? values : { '': values });
    return entries.flatMap(([text, value]) => {
      const key = text.split(',').map(Number);
      const total = BigInt(value as string);
      const added = BigInt.asUintN(64, total - (this.#seen.get(name + text) ?? 0n));
      if (added === 0n || !isReady(key)) return [];
      this.#seen.set(name + text, total);
      return [[key, added]];
    });
  }
}

/** Splits a counter that holds bytes in its low 40 bits and calls above them. */
export function unpack(counter: bigint): { calls: number; bytes: number } {
  return { calls: Number(counter >> 40n), bytes: Number(BigInt.asUintN(40, counter)) };
}
