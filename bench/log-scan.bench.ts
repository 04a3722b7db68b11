import assert from 'node:assert/strict';
import type { LogReport } from '../src/model/log-report.ts';
import type { Benchmark, Measurement } from './benchmark.ts';
import { interleaved } from './benchmark.ts';
import { writeBrokerLog } from './broker-log.ts';
import { cli, timeNode, withScratchFile } from './node-process.ts';

const BYTES = 1e9;
const TROUBLE_EVERY = 100;
const MAX_MEGABYTES = 200;

const readlineLoop = `
  const input = (await import('node:fs')).createReadStream(process.argv[1]);
  const lines = (await import('node:readline')).createInterface({ input, crlfDelay: Infinity });
  for await (const line of lines);`;
const printPeakMemory =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

export const benchmark: Benchmark = () =>
  withScratchFile(async (file): Promise<Measurement[]> => {
    const records = writeBrokerLog(file, BYTES, TROUBLE_EVERY);
    let peakMegabytes = 0;
    const { scan, readline } = await interleaved(3, {
      readline: () =>
        Promise.resolve(timeNode(['--input-type=module', '-e', readlineLoop, file]).seconds),
      scan: () => {
        const run = timeNode(['--import', printPeakMemory, cli, 'logs', '--json', file], 1);
        const report = JSON.parse(run.stdout) as LogReport;
        assert.deepEqual([report.records, report.cause], [records, 'disk-io']);
        peakMegabytes = Math.max(peakMegabytes, (Number(run.stderr) * 1024) / 1e6);
        return Promise.resolve(run.seconds);
      },
    });
    return [
      {
        name: 'log-scan',
        baseline: `a bare readline loop over 1 GB of broker log, 1 record in ${TROUBLE_EVERY} a finding`,
        ratio: readline / scan,
        target: 2,
        figures: { scanSeconds: scan, readlineSeconds: readline, records },
      },
      {
        name: 'log-scan-memory',
        baseline: `a budget of ${MAX_MEGABYTES} MB`,
        ratio: MAX_MEGABYTES / peakMegabytes,
        target: 1,
        figures: { peakMegabytes },
      },
    ];
  });
