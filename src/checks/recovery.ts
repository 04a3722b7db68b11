import type { HistoryEvent } from '../model/events.ts';
import type { FaultSummary } from '../model/results.ts';

type Timings = Pick<FaultSummary, 'newLeaderMs' | 'recoveryMs'>;

interface Watch extends Timings {
  broker: number;
  injectedAt: number;
  healedAt: number | null;
  /** The partitions that the broker led when the fault came. */
  led: Set<string>;
}

/** Times the cluster's way out of each fault. */
export class Recovery {
  /** Whether every healing so far ended with a whole cluster. */
  recovered = true;
  readonly #watches = new Map<number, Watch>();
  readonly #leaders = new Map<string, number>();

  add(event: HistoryEvent): void {
    if (event.type === 'fault') {
      const { id, broker, t } = event;
      const led = [...this.#leaders].flatMap(([name, leader]) => (leader === broker ? name : []));
      const timings = { healedAt: null, newLeaderMs: null, recoveryMs: null };
      this.#watches.set(id, { broker, injectedAt: t, led: new Set(led), ...timings });
    }
    if (event.type === 'partition') this.#leaders.set(event.partition, event.leader);
    if (event.type === 'recovery') this.recovered &&= event.recovered;

    for (const [id, watch] of this.#watches) {
      if (event.type === 'fault-healed' && event.id === id) watch.healedAt = event.t;
      if (event.type === 'partition' && watch.healedAt === null && watch.led.has(event.partition)) {
        const moved = event.leader >= 0 && event.leader !== watch.broker;
        if (moved) watch.newLeaderMs ??= Math.round(event.t - watch.injectedAt);
      }
      if (event.type === 'recovery' && event.recovered && watch.healedAt !== null) {
        watch.recoveryMs ??= Math.round(event.t - watch.healedAt);
      }
    }
  }

  of(faultId: number): Timings {
    const { newLeaderMs = null, recoveryMs = null } = this.#watches.get(faultId) ?? {};
    return { newLeaderMs, recoveryMs };
  }
}
