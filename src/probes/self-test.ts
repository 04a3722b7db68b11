import { text } from 'node:stream/consumers';
import { launch } from '../host/command.ts';
import type { Scope } from '../host/journal.ts';
import { packageFile } from '../host/machine.ts';
import { now } from '../model/units.ts';
import type { RawError } from './decoder.ts';
import type { KnownCalls } from './self-test-calls.ts';

const PREAD_POSITION = 4242;
const SENDFILE_BYTES = 12_345;

/** Starts the helper, which waits. The returned function has it make its calls. */
export function prepareKnownCalls(scope: Scope, uid: number): () => Promise<KnownCalls | null> {
  const script = packageFile('dist/probes/self-test-calls.js');
  const command = [process.execPath, script, String(uid), String(PREAD_POSITION)];
  const tag = `${scope.name}/self-test`;
  scope.add({ kind: 'process', tag });
  const limited = [`--fsize=${SENDFILE_BYTES}`, ...command];
  const { stdin, stdout } = launch('prlimit', limited, tag, ['pipe', 'pipe', 'ignore']);
  const printed = stdout ? text(stdout) : '';
  return async () => {
    stdin?.on('error', () => undefined).end('go');
    const output = await printed;
    return output === '' ? null : (JSON.parse(output) as KnownCalls);
  };
}

export interface Observed {
  errors: RawError[];
  sendfileCalls: number;
  sendfileBytes: number;
}

/** `clockOffsetMs` turns the kernel's time into the history's. */
export type SelfTestResult =
  { passed: true; clockOffsetMs: number } | { passed: false; why: string };

export function checkSelfTest(calls: KnownCalls | null, seen: Observed): SelfTestResult {
  const fail = (what: string): SelfTestResult => ({ passed: false, why: `they misread ${what}` });
  if (!calls) return { passed: false, why: 'its helper did not run' };
  const only = (syscall: string, errno: string): RawError | undefined => {
    const matching = seen.errors.filter((error) => error.syscall === syscall);
    return matching.length === 1 && matching[0]?.errno === errno ? matching[0] : undefined;
  };
  const pread = only('pread64', 'EIO');
  if (pread?.position !== PREAD_POSITION || !pread.file?.endsWith('/mem')) {
    return fail('a failed pread64');
  }
  const sendfile = only('sendfile64', 'EFBIG');
  if (sendfile?.position !== SENDFILE_BYTES || sendfile.file === null) {
    return fail('a failed sendfile');
  }
  if (seen.sendfileCalls !== 2 || seen.sendfileBytes !== SENDFILE_BYTES) {
    return fail('the bytes that sendfile moved');
  }
  const reset = only('read', 'ECONNRESET');
  const ports = [reset?.connection?.localPort, reset?.connection?.remotePort, reset?.threadPort];
  if (ports.join() !== [calls.localPort, calls.remotePort, calls.localPort].join()) {
    return fail('a reset connection');
  }
  const historyAheadOfHrtimeMs = now() - Number(process.hrtime.bigint()) / 1e6;
  // The two clocks are one, unless the machine has been suspended.
  const hrtime = Math.min(Math.max(pread.nanoseconds, calls.beforePread), calls.afterPread);
  const clockOffsetMs = (hrtime - pread.nanoseconds) / 1e6 + historyAheadOfHrtimeMs;
  return { passed: true, clockOffsetMs };
}
