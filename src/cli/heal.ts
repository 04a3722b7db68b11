import type { Command } from 'commander';
import { wantsColour } from './environment.ts';
import { printJson } from './output.ts';
import { labNameOption } from './up.ts';

export function addHeal(program: Command): void {
  program
    .command('heal')
    .description(
      "heal the standing lab's faults, restart what they brought down, and show the verdicts",
    )
    .addOption(labNameOption())
    .option('--json', 'print one JSON document')
    .action(async (options: { lab: string; json?: boolean }) => {
      const { attachLab } = await import('../jobs/supervisor-client.ts');
      const { faultLines } = await import('../views/run-text.ts');
      const lab = await attachLab(options.lab);
      await lab.heal();
      const verdicts = await lab.verdicts();
      const outcome = verdicts.recovered ? 'Healed.' : 'Healed, but the cluster did not recover.';
      if (options.json) printJson({ format: 1, ...verdicts });
      else console.log([...faultLines(verdicts, wantsColour()), outcome].join('\n'));
    });
}
