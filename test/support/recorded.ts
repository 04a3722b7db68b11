import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, scratch } from './cli.ts';

const fixture = join(root, 'test/fixtures/run');
export const HISTORY = '01-unreadable-block/history.jsonl';

/** The events of a real run of unreadable-block. */
export const recordedEvents = () =>
  readFileSync(join(fixture, HISTORY), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const jsonLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** A run folder with these events and no result.json, as a run that was cut short leaves. */
export function runFolder(events = recordedEvents(), tornLine = '') {
  const folder = scratch();
  cpSync(fixture, folder, { recursive: true });
  writeFileSync(join(folder, HISTORY), jsonLines(events) + tornLine);
  return folder;
}

/** The recorded run, with `text` in every message, trace and name that a user could influence. */
export function eventsWith(text) {
  return recordedEvents().map((event) => {
    if (event.type === 'start') return { ...event, name: text, description: text };
    if (event.type === 'fault') return { ...event, text };
    if (event.type !== 'log') return event;
    const { message, trace } = event.record;
    const record = { ...event.record, message: `${text} ${message}`, trace: `${text}\n${trace}` };
    return { ...event, record };
  });
}
