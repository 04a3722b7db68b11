import assert from 'node:assert/strict';
import fc from 'fast-check';
import { deviceRanges } from '../../src/disks/extents.ts';
import { Counters, unpack } from '../../src/probes/counters.ts';
import { Decoder } from '../../src/probes/decoder.ts';
import { checkSelfTest } from '../../src/probes/self-test.ts';
import { SENDFILE_NUMBER } from '../../src/probes/syscalls.ts';
import { check } from '../support/seeded.ts';

function decode(lines) {
  const seen = { errors: [], lost: 0, reports: [] };
  const decoder = new Decoder({
    error: (error) => seen.errors.push(error),
    thread: () => undefined,
    lost: (count) => (seen.lost += count),
    report: (_, maps) => seen.reports.push(maps),
  });
  for (const line of lines) decoder.push(line);
  return seen;
}

const printed = (text) => JSON.stringify({ type: 'printf', data: `${text}\n` });

describe("bpftrace's output", () => {
  it("keeps each thread's lines together, whatever the file's name", () => {
    const name = fc.string({ unit: 'binary', minLength: 1 }).filter((text) => !text.includes('/'));
    check(
      fc.property(name, fc.nat(), (file, position) => {
        const { errors } = decode([
          printed('socket 7 16777343 33827 33554559 3274'),
          printed('name 8 other'),
          printed('name 7 orders-0'),
          printed(`name 7 ${file}`),
          printed(`error 7 1000 1001 9092 ${SENDFILE_NUMBER} 5 ${7 * 2 ** 20 + 3} 14 ${position}`),
        ]);
        assert.deepEqual(errors, [
          {
            ...{
              nanoseconds: 1000,
              uid: 1001,
              threadPort: 9092,
              syscall: 'sendfile64',
              errno: 'EIO',
            },
            ...{ device: 0x703, inode: 14, file: `orders-0/${file}`, path: null, position },
            connection: {
              localAddress: '127.0.0.1',
              localPort: 9092,
              remoteAddress: '127.0.0.2',
              remotePort: 51724,
            },
          },
        ]);
      }),
    );
  });

  it('counts lost events, and a line that it cannot read', () => {
    assert.equal(
      decode(['{"type": "lost_events", "data": {"events": 3}}', '{"type": "pri']).lost,
      4,
    );
  });

  it('gives exact growth of packed counters, also when they wrap', () => {
    const step = fc.tuple(
      fc.integer({ min: 1, max: 2 ** 23 }),
      fc.maxSafeNat().map((n) => n % 2 ** 40),
    );
    check(
      fc.property(fc.array(step), (steps) => {
        const counters = new Counters();
        let total = 0n;
        for (const [calls, bytes] of steps) {
          total = BigInt.asIntN(64, total + (BigInt(calls) << 40n) + BigInt(bytes));
          const { reports } = decode([
            `{"type": "map", "data": {"@sent": {"7": ${total}}}}`,
            printed('report 0'),
          ]);
          assert.deepEqual(unpack(counters.growth(reports[0], '@sent')[0][1]), { calls, bytes });
        }
      }),
    );
  });
});

describe('the self-test', () => {
  const calls = { beforePread: 5, afterPread: 9, localPort: 1, remotePort: 2 };
  const errors = [
    { syscall: 'pread64', errno: 'EIO', position: 4242, file: '1/mem', nanoseconds: 7 },
    { syscall: 'sendfile64', errno: 'EFBIG', position: 12_345, file: 'bin/sh' },
    {
      syscall: 'read',
      errno: 'ECONNRESET',
      threadPort: 1,
      connection: { localPort: 1, remotePort: 2 },
    },
  ];
  const passes = (changes) =>
    checkSelfTest(calls, { errors, sendfileCalls: 2, sendfileBytes: 12_345, ...changes }).passed;

  it('passes only if every known call was read rightly', () => {
    assert.ok(passes({}));
    assert.ok(!passes({ errors: [] }));
    assert.ok(!passes({ sendfileBytes: 0 }));
    for (const [index, wrong] of [{ position: 0 }, { file: null }, { threadPort: 0 }].entries()) {
      assert.ok(!passes({ errors: errors.with(index, { ...errors[index], ...wrong }) }));
    }
  });
});

describe("filefrag's output", () => {
  it('maps each wanted block of a fragmented file to its own place', () => {
    const extents = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 6 });
    check(
      fc.property(extents, fc.nat(50), fc.nat(20), (lengths, first, count) => {
        const places = [];
        const rows = lengths.map((length, index) => {
          const [logical, physical] = [places.length, 1000 * (9 - index)];
          places.push(...Array.from({ length }, (_, block) => physical + block));
          return `   ${index}:  ${logical}..  ${logical + length - 1}:  ${physical}..  ${physical + length - 1}:  ${length}:`;
        });
        const ranges = deviceRanges(rows.join('\n'), {
          start: first * 4096,
          end: (first + count) * 4096,
        });
        const blocks = ranges.flatMap(({ start, end }) =>
          Array.from({ length: (end - start) / 4096 }, (_, i) => start / 4096 + i),
        );
        assert.deepEqual(blocks, places.slice(first, first + count));
      }),
    );
  });
});
