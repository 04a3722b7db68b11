import type { ListenerName, Role } from './events.ts';

/** The sendfile calls of one listener during a sample. */
export interface Latency {
  broker: number;
  listener: ListenerName;
  role: Role;
  /** In rising order, and not cumulative. Each bound is a power of two in nanoseconds. */
  buckets: { belowSeconds: number; count: number }[];
  count: number;
  sumSeconds: number;
}

/** The bound of the bucket that holds this share of the calls. */
export function quantileSeconds({ buckets, count }: Latency, share: number): number {
  let seen = 0;
  return buckets.find((bucket) => (seen += bucket.count) >= share * count)?.belowSeconds ?? 0;
}
