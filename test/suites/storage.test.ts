import assert from 'node:assert/strict';
import { json, scratchFile, sendfault } from '../support/cli.ts';
import { brief, scenarioOf } from '../support/findings.ts';

const firedOf = ({ faults: [{ signals }] }) =>
  Object.keys(signals).filter((name) => signals[name] !== null);
const verdictsOf = ({ findings }) => [
  ...new Set(findings.map(({ errno, verdict, logLevel }) => `${errno} ${verdict} ${logLevel}`)),
];

describe('the storage suite', () => {
  let result;
  const scenario = (name) => scenarioOf(result, name);
  before(async function () {
    this.timeout(900_000);
    result = await json(['run', 'storage']);
  });

  it('has only known defects, and keeps every acknowledged record', () => {
    const notPassing = result.scenarios.filter(({ status }) => status !== 'pass');
    assert.deepEqual(
      notPassing.map(({ name, status }) => `${name} ${status}`),
      ['unreadable-block known', 'unreadable-index known'],
    );
    assert.equal(result.scenarios.length, 9);
    for (const { delivery } of result.scenarios)
      assert.ok(delivery.acked >= 512 && delivery.lost + delivery.unseen === 0);
  });

  it("shows that none of Kafka's own alerts sees a bad block under a send", () => {
    assert.deepEqual(firedOf(scenario('unreadable-block')), ['consumer-lag', 'kernel-errors']);
    assert.equal(Object.keys(scenario('unreadable-block').faults[0].signals).length, 7);
  });

  it('shows a bad header told truthfully, with the directory left online', () => {
    const header = scenario('unreadable-header');
    assert.match(brief(header).join(), /^pread64 EIO correct ERROR (stalled )?error-code$/);
    assert.equal(header.findings[0].reaction, 'none');
    assert.deepEqual(firedOf(header), [
      'failed-fetches',
      'error-lines',
      'consumer-lag',
      'kernel-errors',
    ]);
  });

  it('shows a bad index as SIGBUS, logged as a JVM error', () => {
    assert.deepEqual(verdictsOf(scenario('unreadable-index')), ['SIGBUS misclassified ERROR']);
    assert.match(scenario('unreadable-index').findings[0].logException, /unsafe memory access/);
  });

  it("shows a flipped bit that only the client's CRC catches", () => {
    assert.match(brief(scenario('flipped-bit')).join(), /^(stalled )?corrupt-bytes$/);
    assert.deepEqual(firedOf(scenario('flipped-bit')), ['consumer-lag']);
  });

  for (const [name, errno] of Object.entries({
    'write-error': 'EIO',
    'disk-full': 'ENOSPC',
    'read-only': 'EROFS',
  })) {
    it(`joins ${errno} to its line in ${name}, although the broker exits`, () => {
      assert.deepEqual(verdictsOf(scenario(name)), [`${errno} correct ERROR`]);
      assert.equal(scenario(name).findings[0].reaction, 'exit');
      assert.ok(scenario(name).faults[0].recoveryMs > 0);
    });
  }

  it("shows producers stalled by someone else's slow read, and only those on its thread", () => {
    const waits = scenario('slow-disk')
      .stalls.filter(({ partition }) => partition.startsWith('payments'))
      .map(({ ms }) => ms);
    assert.equal(waits.length, 6);
    assert.ok(waits[0] >= 1000 && waits[0] > 3 * waits[5], String(waits));
  });
});

describe('the other storage faults', () => {
  const file = (name, fault, after, expect = []) =>
    scratchFile(
      `${name}.json`,
      JSON.stringify({
        cluster: {
          properties: { 'broker.session.timeout.ms': 3000, 'broker.heartbeat.interval.ms': 500 },
        },
        steps: [{ produce: { records: 1200 } }, { inject: fault }, ...after],
        expect,
      }),
    );
  const writing = [
    { produce: { records: 1e6, rate: 4000, background: true } },
    { wait: { for: 'reaction' } },
  ];

  it('fire on ext4: zeros, and a flush that fails', async () => {
    const { stdout } = await sendfault([
      'run',
      '--json',
      file('zeros', { fault: 'zeroed-block', offset: 100 }, [{ consume: {} }], ['corrupt-bytes']),
      file('flush', { fault: 'flush-error' }, writing),
    ]);
    const [zeros, flush] = JSON.parse(stdout).scenarios;
    assert.equal(zeros.status, 'pass');
    assert.ok(
      flush.findings.some(({ syscall, verdict }) => /sync/.test(syscall) && verdict === 'correct'),
    );
  });

  it('fire on XFS', async () => {
    const { scenarios } = await json([
      'run',
      'write-error',
      'disk-full',
      'read-only',
      '--fs',
      'xfs',
    ]);
    for (const { findings } of scenarios)
      assert.deepEqual([findings[0].verdict, findings[0].reaction], ['correct', 'exit']);
  });
});
