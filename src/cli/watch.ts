import type { Command } from 'commander';
import type { WatchOptions } from '../jobs/watch.ts';
import type { WatchResult } from '../model/view.ts';
import { hasTerminal, withDashboard } from './dashboard.ts';
import { machine, sudoUser, wantsColour } from './environment.ts';
import { exitCodes } from './exit.ts';
import { numberFrom } from './lab-options.ts';
import { printJson } from './output.ts';
import { abortOnSignals } from './signals.ts';

const examples = `
Examples:
  sudo sendfault watch --pid 4242
  sudo sendfault watch --container kafka --headless --metrics-port 9464

It runs until q, Ctrl-C or SIGTERM.
Exit codes: 0 no disk error, 1 a disk error, 2 could not run, 3 the probes had gaps.`;

/** The longest that a timer can wait. */
const MAX_SECONDS = 2_000_000;

export function addWatch(program: Command): void {
  program
    .command('watch')
    .description('watch a running broker for disk errors, without changing it')
    .option('--pid <number>', "the broker's JVM", numberFrom(1, 2 ** 22))
    .option('--container <name>', 'the Docker container that runs the broker')
    .option('--log <file>', "its log (default: the container's output, or the log it has open)")
    .option('--server-props <file>', 'its settings (default: the file it was started with)')
    .option('--headless', 'print one line an event, in place of the dashboard')
    .option('--metrics-port <port>', 'serve Prometheus metrics', numberFrom(0, 65_535))
    .option('--metrics-host <address>', 'where to serve them (default: 127.0.0.1)')
    .option('--max-history <MiB>', 'the disk it may use (default: 64)', numberFrom(1, 4096))
    .option('--seconds <count>', 'stop after this long', numberFrom(1, MAX_SECONDS))
    .option('--out <folder>', 'the run folder (default: a new one in ./sendfault-runs)')
    .option('--json', 'print one JSON document at the end; the lines go to standard error')
    .addHelpText('after', examples)
    .action(async (flags: WatchOptions & { headless?: true; json?: true }) => {
      const { signal } = abortOnSignals();
      const command = process.argv.slice(2);
      const options = { ...flags, ...machine(), owner: sudoUser(), command, signal };
      const result = await (flags.headless || flags.json || !hasTerminal()
        ? watchInLines(options, flags.json ? console.error : console.log)
        : watchOnDashboard(options));
      const { watchText } = await import('../views/watch-text.ts');
      if (flags.json) printJson(result);
      else console.log(watchText(result, wantsColour()));
      process.exitCode = exitCodes[result.status];
    });
}

async function watchInLines(
  options: WatchOptions,
  write: (line: string) => void,
): Promise<WatchResult> {
  const { watch } = await import('../jobs/watch.ts');
  const { WatchLines } = await import('../views/watch-text.ts');
  const lines = new WatchLines(write);
  return watch({
    ...options,
    onEvent: (event) => lines.add(event),
    onFindings: (findings) => lines.announce(findings),
  });
}

async function watchOnDashboard(options: WatchOptions): Promise<WatchResult> {
  const { watch } = await import('../jobs/watch.ts');
  const { LiveFeed } = await import('../jobs/live-feed.ts');
  const feed = new LiveFeed();
  return withDashboard({ feed, signal: options.signal }, ({ signal }) =>
    watch({ ...options, signal, onEvent: (event) => feed.add(event) }),
  );
}
