import assert from 'node:assert/strict';
import fc from 'fast-check';
import { classify } from '../../src/logs/classify.ts';
import type { Cause, Diagnosis, LogRecord } from '../../src/model/log.ts';
import { directoryFailure, disconnect, failedFetch, record, seeded, stopping } from './records.ts';

function expect(input: LogRecord, expected: Partial<Diagnosis>): void {
  const diagnosis = classify(input);
  assert.deepEqual(diagnosis, { ...diagnosis, ...expected });
}

const errnoTexts: [string, string, Cause][] = [
  ['Input/output error', 'EIO', 'disk-io'],
  ['I/O error', 'EIO', 'disk-io'],
  ['No space left on device', 'ENOSPC', 'disk-full'],
  ['Disk quota exceeded', 'EDQUOT', 'disk-full'],
  ['Quota exceeded', 'EDQUOT', 'disk-full'],
  ['Read-only file system', 'EROFS', 'read-only'],
  ['Structure needs cleaning', 'EUCLEAN', 'corruption'],
  ['Too many open files', 'EMFILE', 'resource-limit'],
  ['No file descriptors available', 'EMFILE', 'resource-limit'],
];
const storageException = 'org.apache.kafka.common.errors.KafkaStorageException';

describe('classify', () => {
  for (const [text, errno, cause] of errnoTexts) {
    it(`reads "${text}" as ${errno}, under any headline`, () => {
      const known = { cause, errno, certain: true };
      expect(disconnect(`java.io.IOException: ${text}`), { ...known, label: 'network' });
      for (const exception of [
        `java.lang.Exception: ${text} at a.B.c(B.java:1)`,
        `java.io.FileNotFoundException: /data/a/x.tmp (${text})`,
        `java.nio.file.FileSystemException: /data/a/x.tmp: ${text}`,
      ]) {
        expect(directoryFailure(exception), { ...known, label: 'storage', directoryFailed: true });
      }
    });
  }

  it('does not blame the disk for a reset on the send path', () => {
    const reset = disconnect('java.io.IOException: Connection reset by peer');
    expect(reset, { cause: 'network', errno: 'ECONNRESET', certain: true, sendPath: true });
  });

  it('doubts a disconnect whose text it cannot read', () => {
    expect(disconnect('java.io.IOException: Eingabefehler'), { cause: 'network', certain: false });
  });

  it('labels a failed fetch by whether it shows the disk error', () => {
    const eio = failedFetch('a.KafkaException: x', 'Caused by: java.io.IOException: I/O error');
    expect(eio, { cause: 'disk-io', label: 'storage', partitions: ['orders-3'], sendPath: false });
    const sigbus = failedFetch('java.lang.InternalError: a fault in an unsafe memory access');
    expect(sigbus, { cause: 'disk-io', errno: 'SIGBUS', certain: false, label: 'other' });
  });

  it('reads a failed fsync as a disk error with no errno', () => {
    const failed = directoryFailure('java.io.SyncFailedException: sync failed');
    expect(failed, { cause: 'disk-io', errno: null, directories: ['/data/a'] });
    expect(stopping('/data/a'), { directoryFailed: true, certain: false });
  });

  it("labels the Selector's warning as storage when it has a storage exception", () => {
    const file = '/data/a/orders-0/00000000000000000000.log';
    const message = 'Unexpected error from /10.0.0.2; closing connection';
    expect(record('WARN', 'Selector', message, `${storageException}: Cannot read ${file}.`), {
      label: 'storage',
      storageException: true,
      files: [file],
      partitions: ['orders-0'],
      directories: ['/data/a'],
    });
  });

  it("leaves open whose disk damaged a follower's records", () => {
    const message = 'Found invalid messages during fetch for partition orders-0 offset 9';
    const found = record('ERROR', 'ReplicaFetcherThread', message, 'a.CorruptRecordException: x');
    expect(found, { cause: 'corruption', certain: false });
  });

  it('tells a closed file from a closed socket', () => {
    const closed = 'java.nio.channels.ClosedChannelException';
    expect(directoryFailure(closed), { cause: 'none', label: 'storage' });
    expect(disconnect(closed), { cause: 'network' });
  });

  it('takes no name, setting, frame or prose for an error', () => {
    for (const harmless of [
      record('INFO', 'GroupCoordinator', 'Member joined (reason: No space left on device)'),
      record('INFO', 'KafkaConfig', 'values:', '\tnote = (Input/output error)'),
      record('WARN', 'Reporter', 'Failed', 'a.AccessException: I/O error on POST request'),
      record('WARN', 'Reporter', 'Failed', '\tat a.CorruptRecordException.<init>(X.java)'),
    ]) {
      expect(harmless, { cause: 'none', errno: null, label: 'other' });
    }
  });

  it('reads both ends of any connection id', () => {
    const group = fc.nat(0xffff).map((value) => value.toString(16));
    const ipV6 = fc.array(group, { minLength: 8, maxLength: 8 }).map((all) => all.join(':'));
    const address = fc.oneof(fc.ipV4(), ipV6);
    const port = fc.nat(65535);
    const connection = fc.record(
      { localAddress: address, localPort: port, remoteAddress: address, remotePort: port },
      { noNullPrototype: true },
    );
    const lead = fc.constantFrom('(channelId=', 'connection id ', 'Closing socket for ');
    const property = fc.property(connection, lead, fc.constantFrom('7', '2-7'), (c, text, end) => {
      const id = `${c.localAddress}:${c.localPort}-${c.remoteAddress}:${c.remotePort}-${end}`;
      expect(record('WARN', 'Processor', text + id), { connection: c });
    });
    fc.assert(property, seeded);
  });
});
