import { dirname } from 'node:path';
import type { Command } from 'commander';
import type { Lab } from '../jobs/lab-handle.ts';
import type { StepRequest } from '../scenarios/schema.ts';
import type { Action } from '../views/dashboard/dashboard.ts';
import { requireTerminal, withDashboard } from './dashboard.ts';
import { abortOnSignals } from './signals.ts';
import { labNameOption } from './up.ts';

/** Each acts on the leader of the first partition. */
const keys: [key: string, label: string, step: StepRequest][] = [
  ['w', 'write', { produce: { records: 2048, timeoutSeconds: 5 } }],
  [
    'r',
    'read',
    { together: [{ consume: { listener: 'plaintext' } }, { consume: { listener: 'tls' } }] },
  ],
  ['1', 'bad block', { inject: { fault: 'unreadable-block', offset: 100 } }],
  ['2', 'flipped bit', { inject: { fault: 'flipped-bit', offset: 100 } }],
  ['3', 'write errors', { inject: { fault: 'write-error' } }],
  ['4', 'full disk', { inject: { fault: 'disk-full' } }],
  ['5', 'slow disk', { inject: { fault: 'slow-disk' } }],
  ['6', 'kill', { inject: { fault: 'kill' } }],
  ['7', 'power loss', { inject: { fault: 'power-loss' } }],
  ['h', 'heal', { heal: {} }],
];

export function addDash(program: Command): void {
  program
    .command('dash')
    .description('show the standing lab on the dashboard, and inject faults by key')
    .addOption(labNameOption())
    .action(async (options: { lab: string }) => {
      const { signal } = abortOnSignals();
      const { attachLab } = await import('../jobs/supervisor-client.ts');
      const { followHistory } = await import('../history/reader.ts');
      const { LiveFeed } = await import('../jobs/live-feed.ts');
      const lab = await attachLab(options.lab);
      requireTerminal('Run it in one, or use "sendfault inject" and "sendfault heal".');
      const feed = new LiveFeed();
      await withDashboard({ feed, signal, actions: actionsOn(lab) }, (viewer) =>
        followHistory(dirname(lab.historyFile), (event) => feed.add(event), viewer.signal),
      );
    });
}

function actionsOn(lab: Lab): Action[] {
  return keys.map(([key, label, step]) => ({
    key,
    label,
    run: () => lab.perform(step).then(() => `Done: ${label}.`),
  }));
}
