import type { Command } from 'commander';
import { exitCodes } from './exit.ts';
import { deliverRun, type OutputOptions } from './output.ts';
import { labNameOption } from './up.ts';

export function addDown(program: Command): void {
  program
    .command('down')
    .description('remove the standing lab, and judge its history as "run" would')
    .addOption(labNameOption())
    .option('--check', 'exit by the status, as "run" does, instead of with 0')
    .option('--json', 'print one JSON document')
    .option('--junit <file>', 'also write a JUnit report')
    .action(async (options: OutputOptions & { lab: string; check?: boolean }) => {
      const { attachLab } = await import('../jobs/supervisor-client.ts');
      await deliverRun(options, await (await attachLab(options.lab)).stop());
      if (!options.check) process.exitCode = exitCodes.pass;
    });
}
