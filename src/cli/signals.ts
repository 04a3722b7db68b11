import { constants } from 'node:os';

export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(signal: NodeJS.Signals) {
    super(`Stopped by ${signal}.`);
    this.exitCode = 128 + constants.signals[signal];
  }
}

/** Aborts at the first signal, so that clean-up runs. A second leaves the rest to the reaper. */
export function abortOnSignals(): AbortController {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    let firstAt = 0;
    process.on(signal, () => {
      const interruption = new Interrupted(signal);
      // npm and sudo pass on a Ctrl-C that we have had from the terminal already.
      if (firstAt > 0 && performance.now() - firstAt > 500) process.exit(interruption.exitCode);
      firstAt ||= performance.now();
      controller.abort(interruption);
    });
  }
  return controller;
}
