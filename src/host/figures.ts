import type { Emit } from '../model/events.ts';

const INTERVAL_MS = 1000;

/** Records the host's load every second. Returns a function that stops it. */
export function sampleHost(emit: Emit): () => void {
  let stopped = false;
  const sample = async (): Promise<void> => {
    const { cpuCurrentLoad, disksIO, mem } = await import('systeminformation');
    const [cpu, memory, disks] = await Promise.all([cpuCurrentLoad(), mem(), disksIO()]);
    if (stopped || !cpu || !memory) return;
    emit({
      type: 'host',
      cpuPercent: Math.round(cpu.currentLoad),
      memoryUsedBytes: memory.total - memory.available,
      memoryTotalBytes: memory.total,
      cacheBytes: memory.buffcache,
      diskReadsPerSecond: disks?.rIO_sec ?? null,
      diskWritesPerSecond: disks?.wIO_sec ?? null,
    });
  };
  // These figures are context, never evidence: a failed sample is only a gap in a chart.
  const timer = setInterval(() => void sample().catch(() => undefined), INTERVAL_MS);
  return () => {
    stopped = true;
    clearInterval(timer);
  };
}
