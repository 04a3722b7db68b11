import type { Scope } from '../host/journal.ts';
import type { Listener } from '../model/events.ts';
import type { Latency } from '../model/latency.ts';
import { withCleanUp } from '../model/wait.ts';
import type { Programs } from './bpftrace.ts';
import type { MapValues } from './decoder.ts';
import type { Tracer } from './tracer.ts';

export const latencyPrograms: Programs = {
  files: ['latency'],
  print: ['@latency_ns', '@latency_sum_ns'],
};

/** Times sendfile calls while `during` runs. Listeners that made none are left out. */
export async function sampleLatency(
  scope: Scope,
  tracer: Tracer,
  during: () => Promise<unknown>,
): Promise<Latency[]> {
  const bpftrace = await tracer.alongside(scope, latencyPrograms);
  const sample = async (): Promise<Latency[]> => {
    await during();
    await tracer.flush();
    return readLatency(await bpftrace.report(), tracer);
  };
  return withCleanUp(sample, () => bpftrace.stop());
}

export function readLatency(maps: Map<string, MapValues>, tracer: Tracer): Latency[] {
  const byListener = new Map<Listener, Latency>();
  for (const [tid, histogram] of Object.entries(maps.get('@latency_ns') ?? {})) {
    const served = tracer.listenerOf(Number(tid));
    if (!served) continue;
    const { broker, listener } = served;
    const latency = byListener.get(listener) ?? {
      ...{ broker, listener: listener.name, role: listener.role },
      ...{ buckets: [], count: 0, sumSeconds: 0 },
    };
    byListener.set(listener, latency);
    latency.sumSeconds += Number(maps.get('@latency_sum_ns')?.[tid] ?? 0) / 1e9;
    for (const { max = 0, count } of histogram as { max?: number; count: number }[]) {
      const belowSeconds = (max + 1) / 1e9;
      const bucket = latency.buckets.find((one) => one.belowSeconds === belowSeconds);
      if (bucket) bucket.count += count;
      else latency.buckets.push({ belowSeconds, count });
      latency.count += count;
    }
    latency.buckets.sort((a, b) => a.belowSeconds - b.belowSeconds);
  }
  return [...byListener.values()];
}
