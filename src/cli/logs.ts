import type { Command } from 'commander';
import { UserError } from '../model/errors.ts';
import { storageCauses } from '../model/log.ts';
import { exitCodes } from './exit.ts';

export function addLogs(program: Command): void {
  program
    .command('logs')
    .description('find storage faults in broker logs, also those filed as something else')
    .argument('[files...]', 'logs, plain or .gz; "-" or none for standard input')
    .option('--json', 'print one JSON document')
    .addHelpText('after', '\nExit status: 1 for a storage cause, 2 for unusable input, else 0.')
    .action(logs);
}

async function logs(files: string[], options: { json?: boolean }): Promise<void> {
  if (files.length === 0 && process.stdin.isTTY) {
    throw new UserError('No log to read.', 'Name a file, or pipe a log to "sendfault logs".');
  }
  const [{ scanLogs }, { logsText }] = await Promise.all([
    import('../jobs/logs.ts'),
    import('../views/logs-text.ts'),
  ]);
  const inputs = [...new Set(files.length === 0 ? ['-'] : files)].map((file) =>
    file === '-' ? { name: 'standard input', stream: process.stdin } : file,
  );
  const report = await scanLogs(inputs);
  console.log(options.json ? JSON.stringify(report, null, 2) : logsText(report));
  process.exitCode = storageCauses.includes(report.cause) ? exitCodes.fail : exitCodes.pass;
}
