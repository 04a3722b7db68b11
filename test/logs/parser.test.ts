import assert from 'node:assert/strict';
import fc from 'fast-check';
import { classify } from '../../src/logs/classify.ts';
import { LogParser } from '../../src/logs/parser.ts';
import type { LogRecord } from '../../src/model/log.ts';
import { anyRecord, apache, layouts, parse, prefixes, rolled, seeded } from './records.ts';

const untimed = (records: LogRecord[]) => records.map((record) => ({ ...record, time: null }));
const anyLayout = fc.constantFrom(...layouts);

describe('LogParser', () => {
  it('gives back the records that any layout printed', () => {
    const property = fc.property(fc.array(anyRecord), anyLayout, (records, layout) => {
      assert.deepEqual(untimed(parse(records.flatMap(layout))), untimed(records));
    });
    fc.assert(property, seeded);
  });

  it('keeps apart the lines of two brokers that take turns', () => {
    const prefix = fc.constantFrom(...prefixes);
    const property = fc.property(anyRecord, anyRecord, anyLayout, prefix, (a, b, layout, wrap) => {
      const lines = [a, b]
        .flatMap((record, n) => layout(record).map((line, at) => ({ at, text: wrap(line, n) })))
        .sort((one, other) => one.at - other.at);
      assert.deepEqual(untimed(parse(lines.map(({ text }) => text))), untimed([a, b]));
    });
    fc.assert(property, { ...seeded, numRuns: 600 });
  });

  it('emits a record when the next one starts', () => {
    const records: LogRecord[] = [];
    const parser = new LogParser((record) => records.push(record));
    parser.push(apache(rolled)[0]!);
    assert.deepEqual(records, []);
    parser.push(apache(rolled)[0]!);
    assert.deepEqual(records, [rolled]);
  });

  it('finds a record behind a prefix that it does not know', () => {
    assert.deepEqual(parse([`logs/server.log:812:${apache(rolled)[0]}`]), [rolled]);
  });

  it('takes the logger from the last line of a long message', () => {
    const [record] = parse(['INFO KafkaConfig values:', '\tnode.id = 1', ' (kafka.Config)']);
    assert.equal(record?.logger, 'kafka.Config');
  });

  it('prints a structured exception as Java would', () => {
    const cause = { name: 'java.io.IOException', message: 'Broken pipe' };
    const extendedStackTrace = [{ class: 'a.B', method: 'c' }];
    const thrown = { name: 'a.OuterException', extendedStackTrace, cause };
    const line = { timeMillis: 1e12, level: 'WARN', loggerName: 'a.B', message: 'm', thrown };
    const [record] = parse([JSON.stringify(line)]);
    assert.equal(record?.time, '2001-09-09T01:46:40.000Z');
    assert.equal(
      record.trace,
      'a.OuterException\n\tat a.B.c()\nCaused by: java.io.IOException: Broken pipe',
    );
  });

  it('bounds a giant record, and keeps its logger and last cause', () => {
    const [record] = parse([
      ...apache({ ...rolled, message: 'x'.repeat(1e6) }),
      ...Array<string>(20_000).fill('Caused by: a.WrapperException: again'),
      'Caused by: java.io.IOException: Input/output error',
    ]);
    assert.ok(JSON.stringify(record).length < 100_000);
    assert.deepEqual([record?.logger, classify(record!).errno], [rolled.logger, 'EIO']);
  });

  it('is not put off the next record by any text or JSON', () => {
    const keyed = fc.dictionary(
      fc.constantFrom('level', 'message', 'logger', 'thrown', 'error', 'log', 'timestamp'),
      fc.oneof(fc.constant('WARN'), fc.jsonValue()),
    );
    const noise = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constant('{'),
      keyed.map((fields) => JSON.stringify(fields)),
    );
    const property = fc.property(fc.array(noise), (lines) => {
      assert.deepEqual(parse([...lines, ...apache(rolled)]).at(-1), rolled);
    });
    fc.assert(property, seeded);
  });
});
