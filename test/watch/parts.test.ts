import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, renameSync, truncateSync, writeFileSync } from 'node:fs';
import { Tail } from '../../src/history/tail.ts';
import { offsetsAround } from '../../src/kafka/offset-index.ts';
import { WatchLines } from '../../src/views/watch-text.ts';
import { brokerSettings } from '../../src/watch/settings.ts';
import { scratchFile } from '../support/cli.ts';
import { eventsWith } from '../support/recorded.ts';
import { rulesFile } from './prometheus.ts';

describe('following a log file', () => {
  it('loses and repeats no line through renaming and truncation', async () => {
    const path = scratchFile('server.log', 'before the watch\n');
    const lines = [];
    const tail = await Tail.open(path, 'end', (line) => lines.push(line));
    const steps = [
      () => appendFileSync(path, Buffer.from('one é\n').subarray(0, 5)),
      () => appendFileSync(path, Buffer.from('one é\n').subarray(5)),
      () => renameSync(path, `${path}.1`),
      () => (appendFileSync(`${path}.1`, 'two\n'), writeFileSync(path, 'three, at length\n')),
      () => (truncateSync(path), appendFileSync(path, 'four\n')),
    ];
    for (const step of steps) await Promise.resolve(step()).then(() => tail.read());
    await tail.close();
    assert.deepEqual(lines, ['one é', 'two', 'three, at length', 'four']);
  });
});

describe("a broker's settings", () => {
  it("has Kafka's defaults", () => {
    const { listeners, logDirs } = brokerSettings({}, '/');
    assert.deepEqual(listeners, [{ name: 'plaintext', role: 'client', port: 9092 }]);
    assert.deepEqual(logDirs, ['/tmp/kafka-logs']);
  });

  it('tells TLS by protocol, and not by name', () => {
    const { id, listeners, logDirs } = brokerSettings(
      {
        'broker.id': '7',
        listeners: 'tls://[::1]:1, Plain-9092://:2 ,SSL://a:3,',
        'listener.security.protocol.map': 'TLS:SASL_PLAINTEXT, plain-9092:SASL_SSL',
        'log.dirs': '/a b/, data',
      },
      '/opt',
    );
    assert.deepEqual(
      listeners.map(({ name }) => name),
      ['plaintext', 'tls', 'tls'],
    );
    assert.deepEqual([id, logDirs], [7, ['/a b', '/opt/data']]);
  });

  it('refuses a listener that only a config provider knows', () => {
    assert.throws(() => brokerSettings({ listeners: '${env:LISTENERS}' }, '/'), /no port/);
  });
});

describe('offsets from an index', () => {
  // Batches of ten records and 10,000 bytes. The first has no entry, and zeros pad the file.
  const index = Buffer.alloc(64);
  for (const batch of [1, 2, 3]) {
    index.writeUInt32BE(batch * 10 + 9, batch * 8 - 8);
    index.writeUInt32BE(batch * 10_000, batch * 8 - 4);
  }

  it('encloses the batch at any position', () => {
    const around = (start) => offsetsAround(index, 500, { start, end: start + 1 });
    assert.deepEqual(around(5), { first: 500, last: 519 });
    assert.deepEqual(around(25_000), { first: 520, last: 539 });
    assert.deepEqual(around(35_000), { first: 530, last: null });
  });
});

describe("a watch's lines", () => {
  it('keeps each event on one line, with escape codes as text', () => {
    const lines = [];
    const printer = new WatchLines((line) => lines.push(line));
    for (const event of eventsWith('a\nb \x1b[2J')) printer.add(event);
    assert.ok(lines.some((line) => line.includes(String.raw`DEBUG a b \x1b[2J`)));
    assert.doesNotMatch(lines.join(''), /\p{Cc}/u);
  });
});

describe('the alert rules', () => {
  it('pass promtool, fire for each kind of blindness, and end', () => {
    const series = (name, values) => ({ series: `sendfault_${name}`, values });
    const firing = (eval_time, ...names) => ({
      expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
      eval_time,
      exp_samples: names.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
    });
    const cases = [
      [series('probes_attached', '1x30'), firing('20m')],
      [series('probes_attached', '1 0x30'), firing('1m'), firing('5m', 'SendfaultProbesDetached')],
      [series('probes_attached', '1 1 stale'), firing('10m', 'SendfaultWatchGone')],
      [series('lost_events_total', '0 5x30'), firing('2m', 'SendfaultEventsLost'), firing('25m')],
      [
        series('last_disk_error_timestamp_seconds', '_ 50x30'),
        ...[firing('1m', 'KafkaKernelDiskError'), firing('20m')],
      ],
    ];
    const tests = cases.map(([input, ...checks]) => ({
      interval: '1m',
      input_series: [input],
      promql_expr_test: checks,
    }));
    const file = scratchFile('test.yml', JSON.stringify({ rule_files: [rulesFile], tests }));
    assert.match(String(execFileSync('promtool', ['check', 'rules', rulesFile])), /SUCCESS/);
    assert.match(String(execFileSync('promtool', ['test', 'rules', file])), /SUCCESS/);
  });
});
