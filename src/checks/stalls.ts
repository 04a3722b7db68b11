import type { HistoryEvent } from '../model/events.ts';
import type { Stall } from '../model/results.ts';

const REPORTED_STALLS = 20;

/** The longest wait of each client once faults have begun, from a request to a usable answer. */
export class Stalls {
  readonly #clients = new Map<string, Stall & { stuckSince: number | null }>();
  #faulted = false;

  add(event: HistoryEvent): void {
    this.#faulted ||= event.type === 'fault';
    if (!this.#faulted || (event.type !== 'produce' && event.type !== 'fetch')) return;
    // The final read is a new client, and no end to the wait of one that gave up.
    if (event.type === 'fetch' && event.final) return;
    const { type: operation, partition, listener, problem, t, ms } = event;
    const key = `${operation} ${partition} ${listener}`;
    const client = this.#clients.get(key) ?? {
      operation,
      partition,
      listener,
      ms: 0,
      stuckSince: null,
    };
    const since = client.stuckSince ?? t - ms;
    client.ms = Math.max(client.ms, Math.round(t - since));
    client.stuckSince = problem ? since : null;
    this.#clients.set(key, client);
  }

  longest(): Stall[] {
    return [...this.#clients.values()]
      .map(({ operation, partition, listener, ms }) => ({ operation, partition, listener, ms }))
      .sort((a, b) => b.ms - a.ms)
      .slice(0, REPORTED_STALLS);
  }
}
