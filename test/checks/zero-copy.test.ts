import assert from 'node:assert/strict';
import fc from 'fast-check';
import { gate } from '../../src/checks/zero-copy.ts';
import { MiB } from '../../src/model/units.ts';
import { check } from '../support/seeded.ts';

const total = 64 * MiB;
const moved = (bytes, calls = 100) => ({ bytes, calls });
const transfer = (changes) => ({
  name: 'plaintext',
  role: 'client',
  recordBytes: total,
  sendfileBytes: total,
  calls: {},
  problem: null,
  ...changes,
});

describe('the zero-copy gate', () => {
  it('passes exactly when the share of bytes reaches the minimum', () => {
    check(
      fc.property(fc.nat(total), fc.double({ min: 0, max: 1, noNaN: true }), (sent, minimum) => {
        const calls = { pread64: moved(total - sent), write: moved(total - sent) };
        const { status, ratio } = gate(transfer({ sendfileBytes: sent, calls }), minimum);
        assert.equal(ratio, sent / total);
        assert.equal(status, ratio >= minimum ? 'pass' : 'fail');
      }),
    );
  });

  it('names where the bytes went', () => {
    const pathOf = (calls) =>
      gate(transfer({ sendfileBytes: 0, calls: { write: moved(total), ...calls } }), 0.99).copyPath;
    assert.equal(pathOf({ pread64: moved(total) }), 'pread64 and write');
    assert.equal(pathOf({ mmap: moved(0, 64) }), 'mmap and write');
    assert.equal(pathOf({ mmap: moved(0, 1) }), 'write from memory');
  });

  it('is inconclusive with no traffic, or when the probes saw nothing leave', () => {
    assert.equal(gate(transfer({ recordBytes: 0, sendfileBytes: 0 }), 0.99).status, 'inconclusive');
    assert.equal(gate(transfer({ sendfileBytes: 0 }), 0.99).status, 'inconclusive');
  });

  it('fails TLS that uses sendfile, and a listener whose fetches fail', () => {
    assert.equal(gate(transfer({ name: 'tls' }), 0.99).status, 'fail');
    assert.equal(gate(transfer({ problem: 'a bad CRC' }), 0.99).status, 'fail');
  });
});
