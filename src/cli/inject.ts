import type { Command } from 'commander';
import type { FaultRequest } from '../faults/catalog.ts';
import { printable } from '../model/text.ts';
import { labNameOption } from './up.ts';

const examples = `
Examples:
  sudo sendfault inject unreadable-block partition=orders-0 offset=500
  sudo sendfault inject slow-disk readMs=500
  sudo sendfault inject power-loss on=follower

"sendfault list" shows the faults.`;

export function addInject(program: Command): void {
  program
    .command('inject')
    .description('put a fault into the standing lab')
    .argument('<fault>', 'such as unreadable-block')
    .argument('[key=value...]', "the fault's options, as in a scenario; --key value works too")
    .addOption(labNameOption())
    .allowUnknownOption()
    .addHelpText('after', examples)
    .action(async (fault: string, words: string[], options: { lab: string }) => {
      const { attachLab } = await import('../jobs/supervisor-client.ts');
      const lab = await attachLab(options.lab);
      await lab.perform({ inject: { fault } as FaultRequest }, settingsOf(words));
      const injected = (await lab.verdicts()).faults.at(-1);
      console.log(printable(`Broker ${injected?.broker}: ${injected?.text}`));
    });
}

function settingsOf(words: string[]): string[] {
  const settings: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const setting =
      word.startsWith('--') && !word.includes('=') ? `${word}=${words[++index] ?? ''}` : word;
    settings.push(`inject.${setting.replace(/^[^=]*/, (key) => key.replaceAll('-', ''))}`);
  }
  return settings;
}
