import type { Command } from 'commander';
import { deliverRun, type OutputOptions } from './output.ts';
import { labNameOption } from './up.ts';

export function addDown(program: Command): void {
  program
    .command('down')
    .description('remove the standing lab, and judge its history as "run" would')
    .addOption(labNameOption())
    .option('--json', 'print one JSON document')
    .option('--junit <file>', 'also write a JUnit report')
    .action(async (options: OutputOptions & { lab: string }) => {
      const { attachLab } = await import('../jobs/supervisor-client.ts');
      await deliverRun(options, await (await attachLab(options.lab)).stop());
    });
}
