export const KiB = 1024;
export const MiB = 1024 * KiB;
export const GiB = 1024 * MiB;

/** The size of a file system block, a page, and the smallest disk fault. */
export const BLOCK_BYTES = 4 * KiB;

export function formatBytes(bytes: number): string {
  if (bytes >= GiB) return `${(bytes / GiB).toFixed(1)} GiB`;
  if (bytes >= MiB) return `${(bytes / MiB).toFixed(1)} MiB`;
  if (bytes >= KiB) return `${(bytes / KiB).toFixed(0)} KiB`;
  return `${Math.round(bytes)} B`;
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Like `formatDuration`, for lengths that can reach hours. */
export function formatSpan(ms: number): string {
  const minutes = ms / 60_000;
  if (minutes < 10) return `${(ms / 1000).toFixed(1)} s`;
  return minutes < 120 ? `${minutes.toFixed(1)} min` : `${(minutes / 60).toFixed(1)} h`;
}

/** Milliseconds since the epoch, on a clock that never steps. Every event is stamped with it. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}
