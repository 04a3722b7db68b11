import { once } from 'node:events';
import type { RunOptions } from '../jobs/run.ts';
import { UserError } from '../model/errors.ts';
import type { RunResult } from '../model/results.ts';
import type { Feed } from '../model/view.ts';
import type { Progress } from '../model/wait.ts';
import type { Action } from '../views/dashboard/dashboard.ts';
import { wantsColour } from './environment.ts';
import { Interrupted } from './signals.ts';

export interface Viewer {
  /** Aborts when the user quits, or with the signal that was given. */
  signal: AbortSignal;
  /** Resolves then. */
  left: Promise<unknown>;
  say: Progress;
}

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

export function requireTerminal(fix: string): void {
  if (!hasTerminal()) throw new UserError('The dashboard needs a terminal.', fix);
}

/** Shows a feed while `work` runs, and restores the terminal however it ends. */
export async function withDashboard<T>(
  { feed, actions, signal }: { feed: Feed; actions?: Action[]; signal?: AbortSignal | undefined },
  work: (viewer: Viewer) => Promise<T>,
): Promise<T> {
  const { Dashboard } = await import('../views/dashboard/dashboard.ts');
  signal?.throwIfAborted();
  const quit = new AbortController();
  const onQuit = (): void => quit.abort(new Interrupted('SIGINT'));
  const either = AbortSignal.any([quit.signal, ...(signal ? [signal] : [])]);
  const dashboard = new Dashboard({ feed, actions, colour: wantsColour(), onQuit });
  // Clean-up can take a while, and a second Ctrl-C must reach us as a signal meanwhile.
  const left = once(either, 'abort').then(() => dashboard.close());
  try {
    return await work({ signal: either, left, say: (text) => dashboard.say(text) });
  } finally {
    dashboard.close();
  }
}

/** Runs scenarios one at a time on the dashboard, and keeps it open afterwards. */
export async function runOnDashboard(options: RunOptions): Promise<RunResult> {
  requireTerminal('Leave out --dash. "sendfault replay" can show the run later.');
  const [{ run }, { LiveFeed }] = await Promise.all([
    import('../jobs/run.ts'),
    import('../jobs/live-feed.ts'),
  ]);
  const feed = new LiveFeed();
  return withDashboard({ feed, signal: options.signal }, async ({ signal, left, say }) => {
    const onEvent = feed.add.bind(feed);
    const result = await run({ ...options, jobs: 1, signal, progress: say, onEvent }).catch(
      (error: unknown) => {
        throw signal.reason ?? error;
      },
    );
    feed.show(result.scenarios.findIndex(({ status }) => status === result.status));
    say(`Finished: ${result.status}.`);
    await left;
    return result;
  });
}
