import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { requireTerminal, withDashboard } from './dashboard.ts';
import { numberFrom } from './lab-options.ts';
import { abortOnSignals } from './signals.ts';

interface ReplayFlags {
  speed?: number;
  end?: boolean;
  follow?: boolean;
}

export function addReplay(program: Command): void {
  const follow = new Option('--follow', 'show the newest history live, while it is being written');
  program
    .command('replay')
    .description('play a run folder on the dashboard')
    .argument('<folder>', 'what a run or a watch printed after "Evidence:"')
    .option('--speed <factor>', 'how fast to play (default: 1)', numberFrom(0.1, 4096, false))
    .option('--end', 'start at the end')
    .addOption(follow.conflicts(['speed', 'end']))
    .action(async (folder: string, flags: ReplayFlags) => {
      const { signal } = abortOnSignals();
      await (flags.follow ? followFolder(folder, signal) : replayFolder(folder, flags, signal));
      signal.throwIfAborted();
    });
}

const NO_TERMINAL_FIX = 'Run it in one, or make an HTML file with "sendfault report".';

async function replayFolder(
  folder: string,
  flags: ReplayFlags,
  signal: AbortSignal,
): Promise<void> {
  const { Replay } = await import('../jobs/replay.ts');
  const feed = await Replay.open(folder);
  requireTerminal(NO_TERMINAL_FIX);
  feed.changeSpeed(flags.speed ?? 1);
  feed.seek(flags.end ? 1 : -1);
  await withDashboard({ feed, signal }, ({ left }) => left);
}

async function followFolder(folder: string, signal: AbortSignal): Promise<void> {
  const { followHistory, readRunFolder } = await import('../history/reader.ts');
  const { LiveFeed } = await import('../jobs/live-feed.ts');
  const newest = join(folder, (await readRunFolder(folder)).folders.at(-1) ?? '');
  requireTerminal(NO_TERMINAL_FIX);
  const feed = new LiveFeed();
  await withDashboard({ feed, signal }, (viewer) =>
    followHistory(newest, (event) => feed.add(event), viewer.signal),
  );
}
