import type { Command } from 'commander';
import { printable } from '../model/text.ts';
import { machine } from './environment.ts';
import { exitCodes } from './exit.ts';
import { printJson } from './output.ts';

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('say what works on this machine, and how to fix the rest')
    .option('--fix', 'install the missing Debian packages first; no service is started or enabled')
    .option('--json', 'print one JSON document')
    .action(async (options: { fix?: boolean; json?: boolean }) => {
      const { doctor, installMissing } = await import('../jobs/doctor.ts');
      const { table } = await import('../views/style.ts');
      if (options.fix) await installMissing(machine(), console.error);
      const checkups = await doctor(machine());
      const rows = checkups.flatMap(({ ok, name, neededFor, text, fix }) => [
        [ok ? 'ok' : 'NO', name, `for ${neededFor}`, text],
        ...(fix === null ? [] : [['', '', '', `Fix: ${fix}`]]),
      ]);
      if (options.json) printJson({ format: 1, checks: checkups });
      else console.log(printable(table(rows).join('\n')));
      if (!checkups.every(({ ok }) => ok)) process.exitCode = exitCodes.error;
    });
}
