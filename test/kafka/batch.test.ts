import assert from 'node:assert/strict';
import { Reader, readRecordsBatch } from '@platformatic/kafka';
import fc from 'fast-check';
import { encodeBatch, scanBatches } from '../../src/kafka/batch.ts';
import { makeFiller } from '../../src/kafka/filler.ts';
import { check } from '../support/seeded.ts';

const filler = makeFiller(1, 2 ** 18);
const shapes = fc.array(
  fc.tuple(fc.integer({ min: 1, max: 150 }), fc.integer({ min: 12, max: 300 })),
  { minLength: 1, maxLength: 5 },
);

/** As a broker would store them: from offset 100, with ids from 7. */
function stored(shape) {
  let count = 0;
  const batches = shape.map(([records, valueBytes]) => {
    const batch = encodeBatch(7 + count, records, valueBytes, filler);
    batch.writeBigInt64BE(BigInt(100 + count));
    count += records;
    return batch;
  });
  return { batches, bytes: Buffer.concat(batches), count };
}

describe('record batches', () => {
  it("are read by the Kafka library's own decoder", () => {
    check(
      fc.property(shapes, ([[count, valueBytes]]) => {
        const { records } = readRecordsBatch(
          Reader.from(encodeBatch(7, count, valueBytes, filler)),
        );
        assert.equal(records.length, count);
        assert.equal(records.at(-1).value.length, valueBytes);
        assert.equal(Number(records.at(-1).value.subarray(2, 12)), 6 + count);
      }),
      50,
    );
  });

  it('give back their ids', () => {
    check(
      fc.property(shapes, (shape) => {
        const { bytes, count } = stored(shape);
        assert.deepEqual(scanBatches(bytes, 100, true), {
          nextOffset: 100 + count,
          runs: [[100, 7, count]],
          damage: null,
        });
      }),
    );
  });

  it('may be cut short after the first', () => {
    check(
      fc.property(shapes, fc.nat(), (shape, place) => {
        const { batches, bytes } = stored(shape);
        const cut = batches[0].length + (place % (bytes.length - batches[0].length + 1));
        assert.equal(scanBatches(bytes.subarray(0, cut), 100, true).damage, null);
      }),
    );
  });

  it('show any flipped bit that the CRC covers', () => {
    check(
      fc.property(shapes, fc.nat(), fc.nat(7), (shape, place, bit) => {
        const { batches } = stored(shape);
        const victim = batches[place % batches.length];
        victim[16 + (place % (victim.length - 16))] ^= 1 << bit;
        assert.notEqual(scanBatches(Buffer.concat(batches), 100, true).damage, null);
      }),
    );
  });

  it('show a stale batch that is whole but out of place', () => {
    const { batches } = stored([
      [3, 20],
      [3, 20],
    ]);
    assert.match(
      scanBatches(Buffer.concat([...batches, batches[0]]), 100, true).damage.text,
      /garbage/,
    );
  });

  it('never trip the scanner, whatever the bytes', () => {
    check(
      fc.property(fc.uint8Array({ minLength: 61, maxLength: 400 }), (noise) => {
        assert.deepEqual(scanBatches(Buffer.from(noise), 0, true).runs, []);
      }),
    );
  });

  it('depend on the seed alone', () => {
    assert.deepEqual(makeFiller(1, 99), makeFiller(1, 99));
    assert.notDeepEqual(makeFiller(1, 99), makeFiller(2, 99));
  });
});
