import { open } from 'node:fs/promises';
import { codeOf } from '../model/errors.ts';
import type { Aim } from './aim.ts';
import type { Heal } from './fault.ts';

/** Changes bytes on the disk with no error, as bit rot does. Healing puts them back. */
export async function overwrite(
  { dir, hostPath }: Aim,
  position: number,
  length: number,
  damage: (original: Buffer) => Buffer,
): Promise<Heal> {
  const swap = async (replace: (present: Buffer) => Buffer | null): Promise<Buffer> => {
    const handle = await open(hostPath, 'r+');
    try {
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, position);
      const present = buffer.subarray(0, bytesRead);
      const replacement = replace(present);
      if (replacement) await handle.write(replacement, 0, replacement.length, position);
      return present;
    } finally {
      await handle.close();
    }
  };
  const original = await swap(damage);
  await dir.volume.evict(hostPath);
  return async () => {
    // The broker may have rewritten, truncated or deleted the file since, and that must stand.
    await swap((present) => (present.equals(damage(original)) ? original : null)).catch(
      (error: unknown) => {
        if (codeOf(error) !== 'ENOENT') throw error;
      },
    );
  };
}
