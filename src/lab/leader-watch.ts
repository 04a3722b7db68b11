import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from './lab.ts';

const INTERVAL_MS = 100;

/** Records each partition's leader and in-sync replicas now, and each change until the lab closes. */
export async function watchLeaders({ cluster, emit, scope }: Lab): Promise<void> {
  const known = new Map<string, string>();
  const look = async (): Promise<void> => {
    for (const { name, leader, inSync } of (await cluster.describe()).values()) {
      const state = `${leader} ${inSync.toSorted().join()}`;
      if (known.get(name) !== state) emit({ type: 'partition', partition: name, leader, inSync });
      known.set(name, state);
    }
  };
  const keepLooking = async (): Promise<void> => {
    for (;;) {
      // Large clusters are asked less often, since each answer lists every partition.
      await sleep(INTERVAL_MS + known.size, undefined, { signal: scope.signal });
      await look();
    }
  };
  await look();
  keepLooking().catch((error: unknown) => scope.abort(error));
}
