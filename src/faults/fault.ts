import type { z } from 'zod';
import type { DiskFault } from '../disks/disk.ts';
import type { Lab } from '../lab/lab.ts';
import type { KafkaNode } from '../lab/node.ts';
import type { FaultEvent } from '../model/events.ts';
import type { Target } from './target.ts';

export type Announcement = Pick<FaultEvent, 'text' | 'proof' | 'file' | 'range'>;

/** What a fault is given: its resolved target, and the means to put itself on record. */
export interface Injection {
  id: number;
  lab: Lab;
  node: KafkaNode;
  /** Empty if the lab has no topic. */
  partition: string;
  /** Call this just before the fault takes effect, so that what follows is put down to it. */
  announce: (announcement: Announcement) => void;
  /** For faults whose proof is their own. */
  fired: (evidence: string) => void;
}

/** Removes the fault. Restarting a broker that it brought down is the lab's job. */
export type Heal = () => Promise<void>;

/**
 * In `options`, the `fault` field holds the name, and the description says what it does.
 * `diskFaults` lists what it asks of a disk, which decides the disks that it can run on.
 */
export function defineFault<Schema extends z.ZodObject & z.ZodType<Target & { fault: string }>>(
  options: Schema,
  inject: (injection: Injection, options: z.output<Schema>) => Promise<Heal>,
  diskFaults: DiskFault['kind'][] = [],
): { options: Schema; inject: typeof inject; diskFaults: DiskFault['kind'][] } {
  return { options, inject, diskFaults };
}
