import type { Command } from 'commander';

export function addLogs(program: Command): void {
  program
    .command('logs')
    .description('find storage faults in broker logs, also those filed as something else')
    .argument('<files...>', 'broker logs')
    .action(async (files: string[]) => {
      const { scanLogs } = await import('../jobs/logs.ts');
      console.log(JSON.stringify(await scanLogs(files), null, 2));
    });
}
