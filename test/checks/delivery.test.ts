import assert from 'node:assert/strict';
import fc from 'fast-check';
import { DeliveryCheck } from '../../src/checks/delivery.ts';
import { intersect, normalize, subtract } from '../../src/checks/spans.ts';
import { check } from '../support/seeded.ts';

const clean = { lost: 0, unseen: 0, duplicate: 0, reordered: 0, corrupt: 0 };

/** Batches with consecutive ids. An unknown one may or may not have reached the log. */
const batches = fc
  .array(
    fc.record({
      count: fc.integer({ min: 1, max: 40 }),
      outcome: fc.constantFrom('acked', 'acked', 'unknown', 'failed'),
      landed: fc.boolean(),
    }),
    { maxLength: 30 },
  )
  .map((some) => {
    let next = 0;
    const acked = { count: 3, outcome: 'acked' };
    return [acked, ...some, acked, acked].map((batch) => ({
      ...batch,
      firstId: (next += batch.count) - batch.count,
    }));
  });

const logOf = (sent) =>
  sent.filter(({ outcome, landed }) => outcome === 'acked' || (outcome === 'unknown' && landed));
const pick = (items, index) => items[index % items.length];
const ackedOf = (sent) => sent.filter(({ outcome }) => outcome === 'acked');

function judge(sent, log, { gap = 0, corrupt = 0, twice = false } = {}) {
  const checker = new DeliveryCheck();
  for (const batch of sent) checker.add({ type: 'produce', partition: 'p-0', ...batch });
  let offset = 0;
  for (const { firstId, count } of log) {
    const fetch = {
      type: 'fetch',
      partition: 'p-0',
      final: { runs: [[offset, firstId, count]], corrupt: 0 },
    };
    for (let times = twice ? 2 : 1; times > 0; times--) checker.add(fetch);
    offset += count + gap;
  }
  checker.add({ type: 'fetch', partition: 'p-0', final: { runs: [], corrupt } });
  const {
    delivery: { acked, unknown, ...found },
    examples,
  } = checker.result();
  return { acked, unknown, found, examples };
}

describe('delivery checks', () => {
  it('invent nothing, with unknown writes, gaps in offsets and repeated fetches', () => {
    check(
      fc.property(batches, fc.nat(2), fc.boolean(), (sent, gap, twice) => {
        const { acked, found } = judge(sent, logOf(sent), { gap, twice });
        assert.deepEqual(found, clean);
        assert.equal(
          acked,
          ackedOf(sent).reduce((sum, { count }) => sum + count, 0),
        );
      }),
    );
  });

  it('let an unknown write land late', () => {
    check(
      fc.property(batches, (sent) => {
        const log = logOf(sent);
        const late = log.filter(({ outcome }) => outcome === 'unknown');
        assert.deepEqual(judge(sent, [...ackedOf(log), ...late]).found, clean);
      }),
    );
  });

  it('find a lost batch, and name its records', () => {
    check(
      fc.property(batches, fc.nat(), (sent, index) => {
        const victim = pick(ackedOf(sent).slice(0, -1), index);
        const { found, examples } = judge(
          sent,
          logOf(sent).filter((batch) => batch !== victim),
        );
        assert.deepEqual(found, { ...clean, lost: victim.count });
        const { firstId, count } = victim;
        assert.deepEqual(examples, [
          { anomaly: 'lost', partition: 'p-0', firstId, lastId: firstId + count - 1 },
        ]);
      }),
    );
  });

  it('call a missing tail unseen, not lost', () => {
    check(
      fc.property(batches, fc.nat(), (sent, index) => {
        const log = logOf(sent);
        const cut = index % log.length;
        const unseen = ackedOf(log.slice(cut)).reduce((sum, { count }) => sum + count, 0);
        assert.deepEqual(judge(sent, log.slice(0, cut)).found, { ...clean, unseen });
      }),
    );
  });

  it('find a duplicate wherever it is', () => {
    check(
      fc.property(batches, fc.nat(), fc.nat(), (sent, index, place) => {
        const log = logOf(sent);
        const victim = pick(log, index);
        const doubled = log.toSpliced(place % (log.length + 1), 0, victim);
        assert.deepEqual(judge(sent, doubled).found, { ...clean, duplicate: victim.count });
      }),
    );
  });

  it('find a batch that was overtaken', () => {
    check(
      fc.property(batches, fc.nat(), (sent, index) => {
        const victim = pick(ackedOf(sent).slice(0, -1), index);
        const log = [...logOf(sent).filter((batch) => batch !== victim), victim];
        assert.deepEqual(judge(sent, log).found, { ...clean, reordered: victim.count });
      }),
    );
  });

  it('call records corrupt that were refused, never sent or damaged', () => {
    check(
      fc.property(batches, fc.nat(9), (sent, damaged) => {
        const refused = sent.filter(({ outcome }) => outcome === 'failed');
        const log = [...logOf(sent), ...refused, { firstId: 1e6, count: 2 }];
        const corrupt = refused.reduce((sum, { count }) => sum + count, 2 + damaged);
        assert.deepEqual(judge(sent, log, { corrupt: damaged }).found, { ...clean, corrupt });
      }),
    );
  });
});

describe('spans', () => {
  const spans = fc.array(
    fc.tuple(fc.nat(60), fc.nat(12)).map(([start, size]) => [start, start + size]),
  );
  const members = (some) =>
    [
      ...new Set(
        some.flatMap(([start, end]) => Array.from({ length: end - start }, (_, i) => start + i)),
      ),
    ].sort((a, b) => a - b);

  it('behave as sets do', () => {
    check(
      fc.property(spans, spans, (a, b) => {
        const [left, right] = [normalize(a), normalize(b)];
        assert.deepEqual(
          members(subtract(left, right)),
          members(a).filter((n) => !members(b).includes(n)),
        );
        assert.deepEqual(
          members(intersect(left, right)),
          members(a).filter((n) => members(b).includes(n)),
        );
      }),
    );
  });
});
