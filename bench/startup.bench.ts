import { KiB } from '../src/model/units.ts';
import type { Benchmark, Measurement } from './benchmark.ts';
import { interleaved } from './benchmark.ts';
import { writeBrokerLog } from './broker-log.ts';
import { cli, timeNode, withScratchFile } from './node-process.ts';

const BUDGET = 3;

export const benchmark: Benchmark = () =>
  withScratchFile(async (file) => {
    writeBrokerLog(file, 10 * KiB, 10);
    const times = await interleaved(21, {
      empty: () => Promise.resolve(timeNode(['-e', '']).seconds),
      help: () => Promise.resolve(timeNode([cli, '--help']).seconds),
      logs: () => Promise.resolve(timeNode([cli, 'logs', file], 1).seconds),
    });
    return (['help', 'logs'] as const).map((command): Measurement => ({
      name: `startup-${command}`,
      baseline: `${BUDGET} times an empty node start`,
      ratio: (BUDGET * times.empty) / times[command],
      target: 1,
      figures: { commandMs: times[command] * 1000, emptyMs: times.empty * 1000 },
    }));
  });
