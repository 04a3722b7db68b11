import type { DiskFault } from '../disks/disk.ts';
import type { LogDir } from '../lab/node-container.ts';
import type { KafkaNode } from '../lab/node.ts';
import { dirOf } from './aim.ts';
import type { Heal, Injection } from './fault.ts';

/** A file system that has failed to write stays down until it is mounted again, with no broker on it. */
export async function retire(node: KafkaNode, { volume }: LogDir): Promise<void> {
  await node.stop('SIGKILL');
  volume.needsRemount = true;
}

/** Breaks the whole disk under the partition. `what` completes "on /disk1/kafka, ...". */
export async function breakDisk(
  injection: Injection,
  fault: DiskFault,
  what: string,
): Promise<Heal> {
  const dir = dirOf(injection);
  injection.announce({ text: `on ${dir.path}, ${what}`, proof: 'file-error' });
  const handle = await dir.volume.disk.inject(fault);
  return () => retire(injection.node, dir).then(() => handle.heal());
}
