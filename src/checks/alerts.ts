import {
  type FetchEvent,
  type HistoryEvent,
  METRICS_DELAY_MS,
  type MetricsEvent,
  type Timed,
} from '../model/events.ts';
import { type Signal, signalNames, type Signals } from '../model/results.ts';
import { STALL_MS } from './symptoms.ts';

const metricSignals = {
  offlineLogDirs: 'offline-log-dirs',
  underReplicatedPartitions: 'under-replicated-partitions',
  offlinePartitions: 'offline-partitions',
  failedFetches: 'failed-fetches',
} as const;

type Metric = keyof typeof metricSignals;

interface Watch {
  injectedAt: number;
  healed: boolean;
  fired: Map<Signal, number>;
  consumerRan: boolean;
}

/** Which of the usual alerts each fault set off, anywhere in the cluster, before it was healed. */
export class Alerts {
  readonly #watches = new Map<number, Watch>();
  readonly #metrics = new Map<number, MetricsEvent>();
  /** "Never" is claimed only for a signal that was being read. */
  readonly #readable = new Set<Signal>(['error-lines', 'kernel-errors']);
  /** The consumers whose latest fetch failed. */
  readonly #failing = new Set<string>();

  add(event: HistoryEvent): void {
    if (event.type === 'fault') {
      const watch: Watch = {
        injectedAt: event.t,
        healed: false,
        fired: new Map(),
        consumerRan: false,
      };
      this.#watches.set(event.id, watch);
    }
    const healed = event.type === 'fault-healed' && this.#watches.get(event.id);
    if (healed) healed.healed = true;

    const signals = this.#raisedBy(event);
    for (const watch of this.#watches.values()) {
      if (watch.healed || event.t < watch.injectedAt) continue;
      watch.consumerRan ||= event.type === 'fetch';
      for (const signal of signals.filter((one) => !watch.fired.has(one))) {
        watch.fired.set(signal, Math.round(event.t - watch.injectedAt));
      }
    }
  }

  of(faultId: number): Signals {
    const watch = this.#watches.get(faultId);
    const seen = signalNames.filter((name) =>
      name === 'consumer-lag' ? watch?.consumerRan : this.#readable.has(name),
    );
    return Object.fromEntries(seen.map((name) => [name, watch?.fired.get(name) ?? null]));
  }

  #raisedBy(event: HistoryEvent): Signal[] {
    switch (event.type) {
      case 'kernel-error':
        return event.subject === 'file' ? ['kernel-errors'] : [];
      case 'log':
        return ['ERROR', 'FATAL'].includes(event.record.level) ? ['error-lines'] : [];
      case 'fetch':
        return this.#isFallingBehind(event) ? ['consumer-lag'] : [];
      case 'metrics':
        return this.#risen(event);
      case 'fault':
        // A gauge that is up already has its alert firing from the start.
        return [...this.#metrics.values()].flatMap((metrics) =>
          above(metrics, undefined).filter((signal) => signal !== 'failed-fetches'),
        );
      case 'broker':
        if (event.state === 'stopped' || event.state === 'exited')
          this.#metrics.delete(event.broker);
        return [];
      default:
        return [];
    }
  }

  #risen(metrics: Timed<MetricsEvent>): Signal[] {
    for (const [metric, signal] of Object.entries(metricSignals)) {
      if (metrics[metric as Metric] !== null) this.#readable.add(signal);
    }
    const before = this.#metrics.get(metrics.broker);
    this.#metrics.set(metrics.broker, metrics);
    // A gauge that falls right after a fault had fallen before it: the reading was only late.
    for (const { fired, injectedAt } of this.#watches.values()) {
      const fallen =
        before && metrics.t - injectedAt < METRICS_DELAY_MS ? above(before, metrics) : [];
      for (const signal of fallen) if (fired.get(signal) === 0) fired.delete(signal);
    }
    return above(metrics, before);
  }

  #isFallingBehind({ partition, listener, problem, ms }: FetchEvent): boolean {
    const consumer = `${partition} ${listener}`;
    const failedBefore = this.#failing.delete(consumer);
    if (problem) this.#failing.add(consumer);
    return ms >= STALL_MS || (failedBefore && problem !== undefined);
  }
}

function above(metrics: MetricsEvent, before: MetricsEvent | undefined): Signal[] {
  return (Object.keys(metricSignals) as Metric[])
    .filter((metric) => (metrics[metric] ?? 0) > (before?.[metric] ?? 0))
    .map((metric) => metricSignals[metric]);
}
