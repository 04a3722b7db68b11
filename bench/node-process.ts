import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const cli = join(import.meta.dirname, '../dist/cli/main.js');

export interface Timed {
  seconds: number;
  stdout: string;
  stderr: string;
}

/** Times a whole Node process, from start to exit. */
export function timeNode(args: string[], expectedStatus: number = 0): Timed {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  const seconds = (performance.now() - start) / 1000;
  if (status !== expectedStatus) throw new Error(`node ${args.join(' ')}: ${status}\n${stderr}`);
  return { seconds, stdout, stderr };
}

export async function withScratchFile<T>(work: (path: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'sendfault-bench-'));
  try {
    return await work(join(folder, 'server.log'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
