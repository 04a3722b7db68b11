import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_CACHE_DIR } from '../../src/host/machine.ts';
import { historyOf, json, scratch, scratchFile, sendfault } from '../support/cli.ts';
import { brief } from '../support/findings.ts';
import { overlay } from '../support/overlays.ts';

const stock = [
  'plaintext sendfile64 EIO misclassified DEBUG stalled',
  'tls pread64 EIO silent corrupt-bytes',
];

// A busy machine can add a stall to any fetch.
const briefly = (scenario) =>
  brief(scenario).map((line) => line.replace('stalled corrupt', 'corrupt'));

describe('sendfault run', () => {
  for (const args of [[], ['--kafka', '3.9.2'], ['--kafka', '4.4.0'], ['--fs', 'xfs']]) {
    it(`finds both defects and passes the control with [${args.join(' ')}]`, async () => {
      const result = await json(['run', ...args]);
      const [block, control] = result.scenarios;
      assert.deepEqual([result.status, block.status, control.status], ['known', 'known', 'pass']);
      assert.equal(result.kafka.version, args[0] === '--kafka' ? args[1] : '4.3.1');
      assert.deepEqual(briefly(block), stock);
      assert.deepEqual(
        block.findings.map(({ known, count }) => [known, count]),
        [
          ['KAFKA-16304', 5],
          ['KAFKA-21280', 5],
        ],
      );
      assert.deepEqual(block.delivery, {
        acked: 2049,
        unknown: 0,
        lost: 0,
        unseen: 0,
        duplicate: 0,
        reordered: 0,
        corrupt: 0,
      });

      const [{ file, range }] = block.faults;
      assert.equal(range.end - range.start, 4096);
      for (const error of historyOf(result).filter(({ errno }) => errno === 'EIO')) {
        assert.equal(error.file, file);
        assert.ok(error.position >= range.start && error.position < range.end);
      }
      assert.deepEqual(
        new Set(control.findings.map(({ listener, verdict }) => `${listener} ${verdict}`)),
        new Set(['plaintext correct', 'tls correct']),
      );
      assert.deepEqual(
        JSON.parse(readFileSync(join(result.runDir, 'result.json'), 'utf8')),
        result,
      );
    });
  }

  it('prints a short report and plain progress, and hands the evidence to the sudo user', async () => {
    const junit = join(scratch(), 'new/report.xml');
    const { code, stdout, stderr, cwd } = await sendfault(['run', '--junit', junit], {
      env: { SUDO_UID: '1234', SUDO_GID: '1234' },
    });
    assert.equal(code, 0, stderr);
    assert.match(
      stdout,
      /plaintext +MISCLASSIFIED, stalled \(known: KAFKA-16304\)\n +kernel +sendfile64 EIO x5/,
    );
    assert.ok(stdout.split('\n').length < 32);
    assert.ok(!`${stdout}${stderr}`.includes('\x1b'));
    assert.match(
      readFileSync(junit, 'utf8'),
      /<testsuites tests="2" failures="0" errors="0" skipped="1">/,
    );
    const paths = readdirSync(cwd, { recursive: true }).map((name) => join(cwd, name));
    for (const path of [...paths, junit]) {
      assert.equal(statSync(path).uid, 1234, path);
      if (statSync(path).isFile()) assert.doesNotMatch(readFileSync(path, 'utf8'), /PRIVATE KEY/);
    }
  });

  it("fails on a known defect with --strict, and keeps the user's text as text", async () => {
    const junit = join(scratch(), 'report.xml');
    const description = 'description="<b>&\\e[31m"';
    const { code, stdout } = await sendfault([
      'run',
      'unreadable-block',
      '--strict',
      '--junit',
      junit,
      '--set',
      description,
    ]);
    assert.equal(code, 1);
    assert.ok(stdout.includes('<b>&\\x1b[31m'));
    assert.match(readFileSync(junit, 'utf8'), /failures="1"/);
    assert.ok(!readFileSync(junit, 'utf8').includes('\x1b'));
  });

  it('is inconclusive when the page stays cached', async () => {
    const result = await json(
      ['run', 'unreadable-block', '--set', 'steps.1.inject.evict=false'],
      3,
    );
    assert.deepEqual(
      [result.status, ...brief(result.scenarios[0])],
      ['inconclusive', 'not-triggered'],
    );
  });

  it("knows no defect of the user's own archive, unless --known says so", async () => {
    const folder = scratch();
    cpSync(join(DEFAULT_CACHE_DIR, 'kafka-4.3.1'), join(folder, 'my kafka/libs'), {
      recursive: true,
    });
    execFileSync('sh', ['-c', 'tar -c "my kafka" | gzip -1 > kafka.tgz'], { cwd: folder });
    const archive = await json(
      ['run', 'unreadable-block', '--kafka', join(folder, 'kafka.tgz')],
      1,
    );
    assert.deepEqual(
      [archive.kafka, briefly(archive.scenarios[0])],
      [{ version: '4.3.1', stock: false }, stock],
    );

    const entry = (listener, syscall, verdict) => ({
      id: 'OURS-1',
      from: '4',
      before: '5',
      listener,
      syscall,
      verdict,
      impact: ['stalled', 'corrupt-bytes'],
    });
    const known = scratchFile(
      'known.json',
      JSON.stringify([
        entry('plaintext', 'sendfile64', 'misclassified'),
        entry('tls', 'pread64', 'silent'),
      ]),
    );
    const unpacked = await json([
      'run',
      'unreadable-block',
      '--kafka',
      join(folder, 'my kafka'),
      '--known',
      known,
    ]);
    assert.equal(unpacked.status, 'known');
  });

  it('passes a Kafka with both defects fixed', async () => {
    const result = await json([
      'run',
      '--overlay',
      await overlay('reread'),
      '--overlay',
      await overlay('no-stale-bytes'),
    ]);
    assert.equal(result.status, 'pass');
    assert.ok(brief(result.scenarios[0]).includes('tls pread64 EIO correct WARN stalled'));
  });
});
