import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { LogDir } from '../lab/node-container.ts';
import { UserError } from '../model/errors.ts';
import { formatBytes } from '../model/units.ts';
import { allEnded } from '../model/wait.ts';
import { defineFault } from './fault.ts';
import { targetFields } from './target.ts';

export const powerLoss = defineFault(
  z
    .strictObject({ fault: z.literal('power-loss'), ...targetFields })
    .describe('The node stops dead, and whatever it had not flushed is gone.'),

  async ({ node, announce, fired }) => {
    if (node.logDirs.length === 0) {
      const fix = 'Set faultableMetadata: true under cluster, or use the kill fault.';
      throw new UserError(`Node ${node.id} has no faultable disk to lose pages from.`, fix);
    }
    announce({ text: 'the power fails', proof: 'own' });
    // Killing alone loses nothing, because the page cache outlives the process. The broker is
    // frozen first, so that it never sees its disks go.
    await node.setPaused(true);
    const before = await segmentBytes(node.logDirs);
    await allEnded(node.logDirs.map(({ volume }) => volume.cutPower()));
    await node.stop('SIGKILL');
    await allEnded(node.logDirs.map(({ volume }) => volume.remount()));
    const vanished = before - (await segmentBytes(node.logDirs));
    fired(`${formatBytes(vanished)} of unflushed segments vanished`);
    return () => Promise.resolve();
  },
);

async function segmentBytes(logDirs: LogDir[]): Promise<number> {
  let bytes = 0;
  for (const { hostPath } of logDirs) {
    const names = await readdir(hostPath, { recursive: true });
    for (const name of names.filter((one) => one.endsWith('.log'))) {
      bytes += (await stat(join(hostPath, name))).size;
    }
  }
  return bytes;
}
