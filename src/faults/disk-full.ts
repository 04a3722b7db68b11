import { rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { attempt } from '../host/command.ts';
import { BLOCK_BYTES } from '../model/units.ts';
import { dirOf } from './aim.ts';
import { defineFault } from './fault.ts';
import { targetFields } from './target.ts';

export const diskFull = defineFault(
  z
    .strictObject({ fault: z.literal('disk-full'), ...targetFields })
    .describe("Another file takes all the free space on the partition's disk."),

  async (injection) => {
    const { path, volume } = dirOf(injection);
    const { commandTag: tag } = injection.lab.scope;
    const ballast = join(volume.path, 'ballast');
    // Writing out what is pending can give back space that was only set aside.
    await volume.sync();
    injection.announce({ text: `${path} has no space left`, proof: 'file-error' });
    // A file system keeps back a little for its own records, so the last blocks go in small steps.
    let taken = 0;
    for (let blocks = (await statfs(volume.path)).bfree; blocks >= 1;) {
      const range = ['--offset', String(taken), '--length', String(blocks * BLOCK_BYTES)];
      const { ok } = await attempt('fallocate', [...range, ballast], { tag });
      if (ok) taken += blocks * BLOCK_BYTES;
      else blocks = Math.floor(blocks / 2);
    }
    return () => rm(ballast, { force: true });
  },
);
