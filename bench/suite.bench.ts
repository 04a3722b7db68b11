import type { RunResult } from '../src/model/results.ts';
import type { Benchmark } from './benchmark.ts';
import { timeCommand } from './command.ts';

const BUDGET_SECONDS = 13;

export const benchmark: Benchmark = () => {
  const { seconds, stdout, peakMiB } = timeCommand(['run', 'storage', 'cluster', '--json']);
  const scenarios = (JSON.parse(stdout) as RunResult).scenarios.length;
  const secondsEach = seconds / scenarios;
  const baseline = `a budget of ${BUDGET_SECONDS} s a scenario, each in a fresh lab`;
  const figures = { scenarios, seconds, secondsEach, peakMiB };
  return Promise.resolve([
    { name: 'suite', baseline, ratio: BUDGET_SECONDS / secondsEach, target: 1, figures },
  ]);
};
