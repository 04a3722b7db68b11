import { realpath, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { dirOf } from './aim.ts';
import { defineFault } from './fault.ts';
import { targetFields } from './target.ts';
import { retire } from './whole-disk.ts';

export const readOnly = defineFault(
  z
    .strictObject({ fault: z.literal('read-only'), ...targetFields })
    .describe("The partition's file system stops taking writes, as after it has found damage."),

  async (injection) => {
    const dir = dirOf(injection);
    const { volume } = dir;
    // What was written before is kept, so that this fault is not a power loss as well.
    await volume.sync();
    // No file system can be remounted read-only under open files. Each has its own way to give up.
    const what =
      volume.fs === 'ext4'
        ? 'turned read-only'
        : 'shut down, as XFS does instead of turning read-only';
    injection.announce({ text: `${dir.path} has ${what}`, proof: 'file-error' });
    if (volume.fs === 'ext4') {
      const name = basename(await realpath(volume.disk.device));
      await writeFile(`/sys/fs/ext4/${name}/trigger_fs_error`, 'sendfault');
    } else {
      await volume.cutPower();
    }
    return () => retire(injection.node, dir);
  },
);
