import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { atWorkplace } from '../../src/jobs/workplace.ts';
import { Tracer } from '../../src/probes/tracer.ts';
import { scenarioSchema } from '../../src/scenarios/schema.ts';
import { Trial } from '../../src/scenarios/trial.ts';
import { eventually, historyOf, json, scratch, scratchFile } from '../support/cli.ts';

const produce = { produce: { records: 2048 } };
const badBlock = { inject: { fault: 'unreadable-block', offset: 500 } };
const consumeBoth = (attempts) =>
  ['plaintext', 'tls'].map((listener) => ({ consume: { listener, attempts } }));
const stepsOf = (steps) => scenarioSchema.parse({ steps }).steps;
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

function withTrial(work) {
  return atWorkplace({ out: scratch() }, async ({ site, runFolder }) => {
    const events = [];
    const setting = {
      site,
      runFolder,
      folder: 'lab',
      policy: { known: [] },
      progress: () => {},
      onEvent: (event) => events.push(event),
    };
    const trial = await Trial.start(
      { name: 'test', ...scenarioSchema.parse({ steps: [produce] }) },
      setting,
    );
    await trial.closeAfter(async () => {
      await trial.performer.performAll(stepsOf([produce, badBlock]));
      await work(trial, events);
    });
  });
}

describe('the evidence', () => {
  it('has the counts of strace, by either way of reading arguments', () =>
    withTrial(async ({ lab, performer }, events) => {
      const [node] = lab.nodes;
      const fromEntry = [];
      const logDirs = node.logDirs.map((dir) => ({ ...dir, device: dir.volume.deviceNumber }));
      const second = await Tracer.start(lab.scope.child(), {
        ...{ machine: {}, fromEntry: true, emit: (event) => fromEntry.push(event) },
        // Its self-test gets a uid of its own, just under the lab's.
        traced: { firstUid: lab.reserved.firstUid - 1, lastUid: lab.reserved.lastUid },
        brokers: () => [{ ...node.layout, logDirs }],
      });
      const output = join(scratch(), 'strace');
      const strace = spawn('strace', [
        '-ff',
        '-y',
        '-o',
        output,
        '-e',
        'trace=sendfile,pread64',
        '-p',
        node.pid,
      ]);
      let said = '';
      strace.stderr.on('data', (chunk) => (said += chunk));
      await eventually(() => said.includes('attached'), 'strace to attach');
      await performer.performAll(
        stepsOf([
          ...consumeBoth(7),
          { consume: { from: 1000 } },
          { inject: { fault: 'client-reset' } },
        ]),
      );
      await lab.settle();
      await second.flush();
      strace.kill();
      await once(strace, 'close');

      const traced = readdirSync(join(output, '..')).flatMap((name) =>
        readFileSync(join(output, '..', name), 'utf8').split('\n'),
      );
      const calls = (name) =>
        traced.filter((line) => line.startsWith(`${name}(`) && line.includes('orders-0'));
      const failed = (name, errno) =>
        calls(name).filter((line) => line.includes(`-1 ${errno}`)).length;
      assert.deepEqual([failed('sendfile', 'EIO'), failed('pread64', 'EIO')], [7, 7]);
      for (const history of [events, fromEntry]) {
        const errors = (syscall, errno) =>
          history.filter((event) => event.syscall === syscall && event.errno === errno);
        const traffic = history.filter(({ type, role }) => type === 'traffic' && role === 'client');
        assert.equal(
          sum(traffic, (one) => one.sendfileCalls),
          calls('sendfile').length,
        );
        assert.equal(
          sum(traffic, (one) => one.sendfileBytes),
          sum(calls('sendfile'), (line) => Number(/= (\d+)$/.exec(line)?.[1] ?? 0)),
        );
        assert.equal(
          sum(traffic, (one) => one.sendfileBlocked),
          failed('sendfile', 'EAGAIN'),
        );
        assert.equal(errors('sendfile64', 'ECONNRESET').length, failed('sendfile', 'ECONNRESET'));
        assert.equal(errors('sendfile64', 'EAGAIN').length, 0);
        assert.equal(errors('sendfile64', 'EIO').length, 7);
        const positions = calls('pread64')
          .flatMap((line) => /, (\d+)\) += -1 EIO/.exec(line)?.[1] ?? [])
          .map(Number);
        assert.deepEqual(
          errors('pread64', 'EIO').map(({ position }) => position),
          positions,
        );
      }
    }));

  it('stays exact in a storm, with the detail sampled', async () => {
    const steps = [
      produce,
      { inject: { ...badBlock.inject, at: 'header' } },
      { together: Array(8).fill({ consume: { from: 500, attempts: 250 } }) },
    ];
    const scenario = { cluster: { properties: { 'num.io.threads': 1 } }, steps };
    const result = await json(['run', scratchFile('storm.json', JSON.stringify(scenario))]);
    assert.deepEqual(
      result.scenarios[0].findings.map(({ verdict, count }) => [verdict, count]),
      [['correct', 2000]],
    );
    assert.ok(historyOf(result).some(({ type, count }) => type === 'kernel-error' && count > 1));
  });

  it("keeps a request handler's errors apart from a listener's, when small batches bring both", async () => {
    const small = { produce: { records: 4000, recordBytes: 200, batchBytes: 1000 } };
    const steps = [
      small,
      { inject: { fault: 'unreadable-block', offset: 1500 } },
      { consume: { from: 1500 } },
      ...consumeBoth(3),
    ];
    const { status, scenarios } = await json([
      'run',
      scratchFile('small.json', JSON.stringify({ steps })),
    ]);
    assert.equal(status, 'known');
    assert.deepEqual(
      scenarios[0].findings.map(({ verdict }) => verdict),
      ['correct', 'misclassified', 'silent'],
    );
  });

  it('is inconclusive when what a step waits for never comes', async () => {
    const steps = [produce, { wait: { for: 'out-of-sync', seconds: 0.1 } }];
    const { scenarios } = await json(
      ['run', scratchFile('wait.json', JSON.stringify({ steps }))],
      3,
    );
    assert.match(scenarios[0].reasons.join(), /"out-of-sync" did not come/);
  });

  it('joins rightly with both listeners failing at once, amid resets', async () => {
    const resets = ['plaintext', 'tls'].map((listener) => ({
      inject: { fault: 'client-reset', listener, offset: 1008, clients: 20 },
    }));
    const steps = [produce, badBlock, { together: [...consumeBoth(40), ...resets] }];
    const [{ findings }] = (await json(['run', scratchFile('all.json', JSON.stringify({ steps }))]))
      .scenarios;
    const disk = findings.filter(({ errno }) => errno === 'EIO');
    assert.deepEqual(
      disk.map(({ listener, verdict, count }) => `${listener} ${verdict} ${count}`).sort(),
      ['plaintext misclassified 40', 'tls silent 40'],
    );
    const sockets = findings.filter(({ errno }) => errno !== 'EIO');
    assert.ok(sockets.every(({ verdict }) => verdict === 'correct'));
    assert.equal(
      sum(
        sockets.filter(({ errno }) => errno === 'ECONNRESET'),
        ({ count }) => count,
      ),
      40,
    );
  });
});
