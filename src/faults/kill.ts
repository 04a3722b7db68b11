import { z } from 'zod';
import { defineFault } from './fault.ts';
import { targetFields } from './target.ts';

export const kill = defineFault(
  z
    .strictObject({ fault: z.literal('kill'), ...targetFields })
    .describe('The process gets SIGKILL. Its page cache survives.'),

  async ({ node, announce, fired }) => {
    const wasRunning = node.isRunning;
    announce({ text: 'killed with SIGKILL', proof: 'own' });
    await node.stop('SIGKILL');
    if (wasRunning && !node.isRunning) fired('the process ended');
    return () => Promise.resolve();
  },
);
