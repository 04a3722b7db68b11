import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { printable } from '../model/text.ts';
import { sudoUser } from './environment.ts';

export function addReport(program: Command): void {
  program
    .command('report')
    .description('write a run folder as one HTML file that works offline')
    .argument('<folder>', 'what a run or a watch printed after "Evidence:"')
    .option('--out <file>', 'where to write it (default: report.html in the folder)')
    .action(async (folder: string, { out = join(folder, 'report.html') }: { out?: string }) => {
      const { report } = await import('../jobs/report.ts');
      const { writeOwnedFile } = await import('../history/run-folder.ts');
      await writeOwnedFile(out, await report(folder), sudoUser());
      console.log(printable(resolve(out)));
    });
}
