import type { Command } from 'commander';
import { printJson } from './output.ts';

export function addList(program: Command): void {
  program
    .command('list')
    .description('list the built-in scenarios')
    .option('--json', 'print one JSON document')
    .action(async (options: { json?: boolean }) => {
      const { listScenarios } = await import('../jobs/list.ts');
      const { table } = await import('../views/style.ts');
      const scenarios = await listScenarios();
      if (options.json) return printJson({ format: 1, scenarios });
      const rows = scenarios.map(({ suite, name, description }) => [suite, name, description]);
      console.log(table([['SUITE', 'SCENARIO', ''], ...rows]).join('\n'));
      const example = scenarios.find(({ name }) => name === 'unreadable-block');
      console.log(`\nTo write your own, copy one, such as ${example?.path}`);
    });
}
