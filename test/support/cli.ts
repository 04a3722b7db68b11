import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from '../../src/model/wait.ts';

export const root = join(import.meta.dirname, '../..');
export const cli = join(root, 'dist/cli/main.js');

const scratchRoot = mkdtempSync(join(tmpdir(), 'sendfault-test-'));
process.on('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder that is removed when the tests end. */
export const scratch = () => mkdtempSync(join(scratchRoot, 'case-'));

export function scratchFile(name, content) {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

/** Starts the built command. `prefix` is a wrapper, such as `['unshare', '--pid']`. */
export function start(args, { env = {}, prefix = [], cwd = scratch() } = {}) {
  const [program, ...rest] = [...prefix, process.execPath, cli, ...args];
  const child = spawn(program, rest, { cwd, env: { ...process.env, ...env }, stdio: 'pipe' });
  const running = { child, cwd, stdout: '', stderr: '', code: undefined, done: undefined };
  child.stdout.on('data', (chunk) => (running.stdout += chunk));
  child.stderr.on('data', (chunk) => (running.stderr += chunk));
  running.done = once(child, 'close').then(([code]) => Object.assign(running, { code }));
  return running;
}

export const sendfault = (args, options = {}) => start(args, options).done;

/** Runs a command with --json, and checks its exit code. */
export async function json(args, expectedCode = 0, options = {}) {
  const { code, stdout, stderr } = await sendfault([...args, '--json'], options);
  assert.equal(code, expectedCode, `${stderr}\n${stdout}`);
  return JSON.parse(stdout);
}

/** Checks for exit 2 with a cause and a fix, and no stack trace. */
export function assertRefused({ code, stderr }, cause) {
  assert.equal(code, 2, stderr);
  assert.match(stderr, cause);
  assert.match(stderr, /^Fix: \S/m);
  assert.doesNotMatch(stderr, /^\s+at /m);
}

export async function eventually(check, what, timeoutMs = 120_000) {
  const found = await until(check, { timeoutMs });
  assert.ok(found, `timed out waiting for ${what}`);
  return found;
}

export function historyOf(result, index = 0) {
  const path = join(result.runDir, result.scenarios[index].folder, 'history.jsonl');
  return readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
