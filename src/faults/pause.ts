import { z } from 'zod';
import { defineFault } from './fault.ts';
import { targetFields } from './target.ts';

export const pause = defineFault(
  z
    .strictObject({ fault: z.literal('pause'), ...targetFields })
    .describe('The process freezes with its connections open, as in a long collection.'),

  async ({ node, announce, fired }) => {
    announce({ text: 'paused with SIGSTOP', proof: 'own' });
    if (await node.setPaused(true)) fired('the kernel shows the process as stopped');
    return async () => void (await node.setPaused(false));
  },
);
