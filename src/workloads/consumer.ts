import { setTimeout as sleep } from 'node:timers/promises';
import { type Scan, scanBatches } from '../kafka/batch.ts';
import { asWireError, WireError } from '../kafka/wire.ts';
import type { Lab } from '../lab/lab.ts';
import type { FetchEvent, ListenerName } from '../model/events.ts';
import { MiB, now } from '../model/units.ts';
import { LeaderWire } from './leader-wire.ts';

export interface ConsumePlan {
  partition: string;
  listener: ListenerName;
  from: number;
  /** It gives up after this many fetches that fail. */
  attempts: number;
  /** Between a failed fetch and the next. */
  backoffMs: number;
  fetchBytes: number;
  timeoutSeconds: number;
}

const POLL_MS = 50;

interface Fetched {
  event: FetchEvent;
  scan: Scan | null;
  atEnd: boolean;
}

/** Reads to the partition's end as a consumer would: after a failure it tries the same offset again. */
export async function consume(lab: Lab, plan: ConsumePlan, stop?: AbortSignal): Promise<void> {
  const leader = new LeaderWire(lab, plan.partition, plan.listener, plan.timeoutSeconds * 1000);
  try {
    for (let offset = plan.from, failures = 0; failures < plan.attempts && !stop?.aborted;) {
      const { event, scan, atEnd } = await fetchOnce(leader, plan, offset, false);
      lab.emit(event);
      offset = scan?.nextOffset ?? offset;
      if (stop) {
        // A reader in the background never gives up, and follows the end of the log.
        if (atEnd || event.problem) await sleep(Math.max(POLL_MS, plan.backoffMs));
      } else if (atEnd) {
        return;
      } else if (event.problem) {
        failures++;
        await sleep(plan.backoffMs);
      }
    }
  } finally {
    leader.close();
  }
}

const FINAL_READ = {
  listener: 'plaintext',
  attempts: 50,
  backoffMs: 100,
  fetchBytes: 4 * MiB,
  timeoutSeconds: 30,
} as const;

/** Reads a whole partition after healing, for the delivery checks. It steps over damaged batches. */
export async function readBack(lab: Lab, partition: string): Promise<void> {
  const plan = { ...FINAL_READ, partition };
  const leader = new LeaderWire(lab, partition, plan.listener, plan.timeoutSeconds * 1000);
  try {
    for (let offset = 0, failures = 0; failures < plan.attempts;) {
      const { event, scan, atEnd } = await fetchOnce(leader, plan, offset, true);
      const damaged = scan?.damage?.header;
      const corrupt = damaged ? damaged.nextOffset - damaged.baseOffset : 0;
      lab.emit({ ...event, final: { runs: scan?.runs ?? [], corrupt } });
      const next = damaged?.nextOffset ?? scan?.nextOffset ?? offset;
      if (atEnd || (next === offset && !lab.cluster.brokers.some(({ isRunning }) => isRunning)))
        return;
      if (next === offset) {
        failures++;
        await sleep(plan.backoffMs);
      }
      offset = next;
    }
  } finally {
    leader.close();
  }
}

/** One fetch from the leader, with its batches checked. */
export async function fetchOnce(
  leader: LeaderWire,
  { partition, listener, fetchBytes }: Pick<ConsumePlan, 'partition' | 'listener' | 'fetchBytes'>,
  offset: number,
  withIds: boolean,
): Promise<Fetched> {
  const wire = await leader.open();
  const startedAt = now();
  const answer =
    wire instanceof WireError
      ? wire
      : await wire.fetch(partition, offset, fetchBytes).catch(asWireError);
  const ms = Math.round(now() - startedAt);
  const { broker } = leader;
  const event: FetchEvent = { type: 'fetch', broker, listener, partition, offset, bytes: 0, ms };
  if (answer instanceof WireError) {
    leader.close();
    return { event: { ...event, problem: answer.problem }, scan: null, atEnd: false };
  }
  const scan = scanBatches(answer.records, offset, withIds);
  event.bytes = answer.records.length;
  if (scan.damage)
    event.problem = { kind: 'corrupt', text: `no error code, but ${scan.damage.text}` };
  return { event, scan, atEnd: !scan.damage && scan.nextOffset >= answer.highWatermark };
}
