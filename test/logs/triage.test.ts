import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { LogRecord } from '../../src/model/log.ts';
import * as sample from './records.ts';

const { apache, directoryFailure, disconnect, stopping, triage } = sample;

async function causesOf(...records: LogRecord[]): Promise<[string, number][]> {
  const { findings } = await triage([records.flatMap(apache).join('\n')]);
  return findings.map(({ cause, count }) => [cause, count]);
}

describe('Triage', () => {
  it('reports the same whether it skips routine records or parses every line', async () => {
    const property = fc.asyncProperty(
      fc.array(fc.tuple(sample.anyRecord, fc.nat(2)), { size: 'medium' }),
      fc.oneof(fc.constant(apache), fc.constantFrom(...sample.layouts)),
      fc.oneof(
        fc.constant((line: string) => line),
        fc.constantFrom(...sample.prefixes),
      ),
      fc.integer({ min: 1, max: 3000 }),
      async (records, layout, wrap, size) => {
        const lines = records.flatMap(([r, n]) => layout(r).map((line) => `${wrap(line, n)}\n`));
        const report = await triage(lines.join('').match(new RegExp(`[^]{1,${size}}`, 'g')) ?? []);
        // The first line of a block is never skipped.
        assert.deepEqual(report, await triage(lines));
        assert.equal(report.records, records.length);
      },
    );
    await fc.assert(property, sample.seeded);
  });

  it("gives a directory's failure to its consequences, and not to another directory's", async () => {
    const limit = directoryFailure('java.io.IOException: Map failed', '/data/a');
    assert.deepEqual(await causesOf(limit, stopping('/data/a')), [['resource-limit', 2]]);
    assert.deepEqual(await causesOf(limit, stopping('/data/ab')), [
      ['disk-io', 1],
      ['resource-limit', 1],
    ]);
  });

  it('ranks a settled storage cause, then a doubtful one, then the rest', async () => {
    const closed = disconnect('java.io.EOFException');
    const full = directoryFailure('java.io.IOException: No space left on device');
    assert.deepEqual(await causesOf(closed, closed, stopping('/data/b'), full), [
      ['disk-full', 1],
      ['disk-io', 1],
      ['network', 2],
    ]);
  });

  it("leaves out another container's errors", async () => {
    const { records, cause } = await triage([
      `kafka | ${apache(sample.rolled)[0]}\n`,
      'shop  | 10:00:00 ERROR a.Shop - java.io.IOException: No space left on device\n',
    ]);
    assert.deepEqual([records, cause], [1, 'none']);
  });

  it('reads a trace whose first line was cut off', async () => {
    const { cause } = await triage([disconnect('java.io.IOException: I/O error').trace]);
    assert.equal(cause, 'disk-io');
  });

  it('reads a pasted log, whatever ends its lines', async () => {
    const lines = [sample.rolled, disconnect('java.io.IOException: I/O error')].flatMap(apache);
    for (const end of ['\r', '\r\n']) {
      const pasted = `\ufeff${lines.join(end).replaceAll(' ', '\u00a0')}`;
      assert.deepEqual(await triage([...pasted]), await triage([lines.join('\n')]));
    }
  });

  it('reads an array of JSON records, and counts one that is cut short', async () => {
    const array = JSON.stringify([sample.rolled, sample.rolled], null, 2);
    const { records, brokenRecords } = await triage([`${array}\n{"level":"ERR`]);
    assert.deepEqual([records, brokenRecords], [2, 1]);
  });

  it('counts every record, and lists only the first names', async () => {
    const full = 'java.io.IOException: No space left on device';
    const records = Array.from({ length: 2000 }, (_, n) => directoryFailure(full, '/d', `t${n}`));
    const [finding] = (await triage([records.flatMap(apache).join('\n')])).findings;
    assert.deepEqual(
      [finding?.count, finding?.partitions.length, finding?.truncated],
      [2000, 50, ['partitions']],
    );
  });
});
