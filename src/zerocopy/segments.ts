import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { listFiles } from '../kafka/segments.ts';
import type { KafkaNode } from '../lab/node.ts';

/** A partition's segments, on a node with one log directory. */
export async function segmentsOf(
  { logDirs: [dir] }: KafkaNode,
  partition: string,
): Promise<{ path: string; bytes: number }[]> {
  const folder = join(dir?.hostPath ?? '', partition);
  const paths = (await listFiles(folder, 'log')).map((name) => join(folder, name));
  return Promise.all(paths.map(async (path) => ({ path, bytes: (await stat(path)).size })));
}
