import { closeSync, openSync } from 'node:fs';
import { attempt, run } from './command.ts';

// flock(1) locks a descriptor that we keep open, so the kernel frees the lock the moment we die.

/** Locks a folder if nobody holds it. Closing the descriptor releases the lock. */
export async function tryLock(folder: string): Promise<number | null> {
  const descriptor = openSync(folder, 'r');
  if ((await attempt('flock', ['--nonblock', '3'], { descriptor })).ok) return descriptor;
  closeSync(descriptor);
  return null;
}

/** Waits for a folder's lock, and holds it during `work`. */
export async function withLock<T>(
  folder: string,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const descriptor = openSync(folder, 'r');
  try {
    await run('flock', ['3'], { descriptor, signal });
    return await work();
  } finally {
    closeSync(descriptor);
  }
}
