import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { scanLogs } from '../../src/jobs/logs.ts';
import type { LogReport } from '../../src/model/log-report.ts';
import { apache, directoryFailure, rolled } from './records.ts';

const main = join(import.meta.dirname, '../../src/cli/main.ts');
const fixture = join(import.meta.dirname, '../fixtures/logs/unreadable-block.log');

function logs(args: string[], input = '') {
  const command = ['--import', 'tsx', main, 'logs', ...args];
  return spawnSync(process.execPath, command, { input, encoding: 'utf8' });
}

describe('sendfault logs', () => {
  let folder: string;
  before(() => (folder = mkdtempSync(join(tmpdir(), 'sendfault-logs-'))));
  after(() => rmSync(folder, { recursive: true }));

  function write(name: string, content: string | Buffer): string {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  }

  it('adds up plain, packed and piped logs, and exits 1 on a storage cause', () => {
    const text = readFileSync(fixture, 'utf8');
    const run = logs(['--json', fixture, write('server.log.gz', gzipSync(text)), '-'], text);
    const { records, cause, findings } = JSON.parse(run.stdout) as LogReport;
    assert.deepEqual([run.status, records, cause], [1, 12, 'disk-io']);
    assert.deepEqual(
      findings.map((finding) => `${finding.cause} ${finding.label} ${finding.count}`),
      ['disk-io network 3', 'disk-io storage 3', 'network network 3'],
    );
  });

  it('exits 0 on a healthy log, and 2 on an empty one', () => {
    assert.equal(logs([], apache(rolled).join('\n')).status, 0);
    const { status, stdout, stderr } = logs([]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, /standard input is empty or has no Kafka log record/);
  });

  it("shows a log's escape codes as text", () => {
    const failure = directoryFailure('java.io.IOException: I/O error (\x1b]0;title\x07)');
    const { stdout } = logs([], apache(failure).join('\n'));
    assert.ok(stdout.includes(String.raw`\x1b]0;title\x07`) && !stdout.includes('\x1b'));
  });

  it('names the input that it cannot use', async () => {
    for (const path of [
      join(folder, 'missing.log'),
      join(folder, 'missing.log.gz'),
      folder,
      write('cut.gz', gzipSync(readFileSync(fixture)).subarray(0, 200)),
      write('shop.log', '2026-05-11 09:30:01 INFO [main] com.shop.App - Started\n'),
    ]) {
      await assert.rejects(
        scanLogs([fixture, path]),
        (error: Error) => error.name === 'UserError' && error.message.includes(path),
      );
    }
  });
});
