import type { Command } from 'commander';
import { plural } from '../model/text.ts';

export function addClean(program: Command): void {
  program
    .command('clean')
    .description('remove what dead runs left behind; live runs are not touched')
    .action(async () => {
      const { clean } = await import('../jobs/clean.ts');
      const { cleaned, live } = await clean();
      for (const { runId, resources } of cleaned) {
        const kinds = [...new Set(resources.map(({ kind }) => kind))].join(', ') || 'its folder';
        console.log(`Cleaned up after run ${runId}: ${kinds}.`);
      }
      if (cleaned.length === 0) console.log('Nothing was left behind.');
      if (live.length > 0) console.log(`Left ${plural(live.length, 'live run')} alone.`);
    });
}
