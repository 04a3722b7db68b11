import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MiB } from '../src/model/units.ts';
import { cli, type Timed, timeNode } from './node-process.ts';

const REPORT_PEAK = `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

/** Times a whole command that makes a run folder, and gives its peak memory too. */
export function timeCommand(args: string[]): Timed & { peakMiB: number } {
  const out = mkdtempSync(join(tmpdir(), 'sendfault-bench-'));
  try {
    const preload = `data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`;
    const timed = timeNode(['--import', preload, cli, ...args, '--out', out]);
    return { ...timed, peakMiB: (Number(/^peak (\d+)/m.exec(timed.stderr)?.[1]) * 1024) / MiB };
  } finally {
    rmSync(out, { recursive: true });
  }
}
