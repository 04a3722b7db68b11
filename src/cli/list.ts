import type { Command } from 'commander';
import { printJson } from './output.ts';

export function addList(program: Command): void {
  program
    .command('list')
    .description('list the built-in scenarios, and the faults that they are made of')
    .option('--json', 'print one JSON document')
    .action(async (options: { json?: boolean }) => {
      const { listFaults, listScenarios } = await import('../jobs/list.ts');
      const { table } = await import('../views/style.ts');
      const scenarios = await listScenarios();
      const faults = listFaults();
      if (options.json) return printJson({ format: 1, scenarios, faults });
      const rows = scenarios.map(({ suite, name, description }) => [suite, name, description]);
      console.log(table([['SUITE', 'SCENARIO', ''], ...rows]).join('\n'));
      const faultRows = faults.map(({ name, description }) => [name, description]);
      console.log(`\n${table([['FAULT', ''], ...faultRows]).join('\n')}`);
      const example = scenarios.find(({ name }) => name === 'unreadable-block');
      console.log(`\nTo write your own, copy one, such as ${example?.path}`);
    });
}
