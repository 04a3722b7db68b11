import { createReadStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { z } from 'zod';
import { formatCount } from '../model/text.ts';
import { formatBytes } from '../model/units.ts';
import { until } from '../model/wait.ts';
import { aim, aimFields } from './aim.ts';
import { defineFault } from './fault.ts';
import { targetFields } from './target.ts';

/** A page that a socket still holds leaves the cache once its peer has acknowledged it. */
const EVICTION_TIMEOUT_MS = 3000;

export const unreadableBlock = defineFault(
  z
    .strictObject({
      fault: z.literal('unreadable-block'),
      ...targetFields,
      ...aimFields,
      evict: z.boolean().default(true).describe('With false, the page cache hides the fault.'),
    })
    .describe('Reads of a 4 KiB block, or of a whole small file, fail with EIO.'),

  async (injection, options) => {
    const { lab, announce } = injection;
    const { dir, file, hostPath, range, text } = await aim(injection, options);
    const { volume } = dir;
    const ranges = await volume.locate(hostPath, range);
    const size = formatBytes(range.end - range.start);
    announce({
      text: `${size} unreadable at byte ${formatCount(range.start)} of ${text}`,
      proof: 'file-error',
      file,
      range,
    });
    const fault = await volume.disk.inject({ kind: 'bad-blocks', ranges });
    const landed = async (): Promise<boolean> => {
      await volume.evict(hostPath);
      return volume.isUnreadable(hostPath, range);
    };
    // If the page stays cached, no error follows and the verdict says so.
    const patience = { timeoutMs: EVICTION_TIMEOUT_MS, intervalMs: 100, signal: lab.scope.signal };
    if (options.evict) await until(landed, patience);
    // A tail goes bad under readers who have its head cached.
    if (options.at === 'tail' && range.start > 0) {
      await finished(createReadStream(hostPath, { end: range.start - 1 }).resume());
    }
    return () => fault.heal();
  },
  ['bad-blocks'],
);
