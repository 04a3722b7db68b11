import assert from 'node:assert/strict';
import { json, scratchFile } from '../support/cli.ts';
import { blocksIn } from '../support/docs.ts';
import { scenarioOf } from '../support/findings.ts';

describe('the cluster suite', function () {
  this.timeout(1_200_000);
  let result;
  const scenario = (name) => scenarioOf(result, name);
  before(async () => {
    result = await json(['run', 'cluster']);
  });

  it('has only known defects', () => {
    const notPassing = result.scenarios.filter(({ status }) => status !== 'pass');
    assert.deepEqual(
      notPassing.map(({ name, status }) => `${name} ${status}`),
      ['replica-catch-up-tls known', 'replica-catch-up known'],
    );
  });

  it("shows a follower stuck on its leader's bad block, and blamed for it over TLS", () => {
    const [plaintext] = scenario('replica-catch-up').findings;
    assert.deepEqual(
      [plaintext.role, plaintext.verdict, plaintext.impact],
      ['replication', 'misclassified', ['stalled']],
    );
    const [tls] = scenario('replica-catch-up-tls').findings;
    assert.deepEqual([tls.broker, tls.role, tls.verdict], [1, 'replication', 'silent']);
    assert.match(tls.symptoms.join(), /follower 2 logged ERROR .*CorruptRecordException/);
  });

  it('takes one directory offline, and no more', () => {
    const { findings, faults } = scenario('jbod-disk-loss');
    assert.deepEqual(
      [...new Set(findings.map(({ verdict, reaction }) => `${verdict} ${reaction}`))],
      ['correct directory-offline'],
    );
    assert.ok(faults[0].signals['offline-log-dirs'] > 0);
  });

  for (const name of ['leader-kill', 'leader-pause', 'isolated-leader', 'power-loss']) {
    it(`fails over and loses nothing in ${name}`, () => {
      const {
        faults: [{ newLeaderMs, recoveryMs }],
        findings,
        delivery,
        stalls,
      } = scenario(name);
      assert.ok(newLeaderMs > 0 && recoveryMs > 0 && stalls[0].ms > 1000);
      assert.ok(findings[0].note, 'the fault proved that it fired');
      assert.ok(delivery.acked > 320);
      assert.deepEqual(
        [delivery.lost, delivery.unseen, delivery.duplicate, delivery.reordered],
        [0, 0, 0, 0],
      );
    });
  }

  it("runs the manual's example, and sees the alert that its last step waited for", async () => {
    const example = scratchFile('mine.yaml', blocksIn('docs/scenarios.md', 'yaml')[0]);
    const [{ faults }] = (await json(['run', example])).scenarios;
    assert.ok(faults[0].signals['under-replicated-partitions'] > 0);
  });

  it('really drops unflushed pages in a power loss', () => {
    assert.match(
      scenario('power-loss').findings[0].note,
      /^[1-9].* of unflushed segments vanished/,
    );
    assert.ok(scenario('power-loss-last-replica').delivery.lost >= 640);
  });

  it("fails the user's settings that lose data, and passes those that do not", async () => {
    const withSetting = (line, code) =>
      json(
        [
          'run',
          'power-loss-last-replica',
          '--server-props',
          scratchFile('server.properties', line),
        ],
        code,
      );
    const [unsafe, safe] = await Promise.all([
      withSetting('min.insync.replicas=1', 1),
      withSetting('min.insync.replicas=2', 0),
    ]);
    assert.match(unsafe.scenarios[0].reasons.join(), /lost under your settings/);
    assert.deepEqual([safe.scenarios[0].delivery.lost, safe.scenarios[0].delivery.unknown], [0, 0]);
  });
});
