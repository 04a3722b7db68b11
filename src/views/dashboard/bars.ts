import { plural } from '../../model/text.ts';
import type { Feed, ViewState } from '../../model/view.ts';
import type { Action, Controls } from './controls.ts';
import { fit, type Line, type Span, visible, widthOf } from './spans.ts';

// The header, the footer and the help.

export function headerLine(
  state: ViewState,
  caption: string,
  paused: boolean,
  width: number,
): Line {
  const left: Line = [[' sendfault ', 'inverse', 'bold'], ' '];
  const right: Line = [
    paused ? [' PAUSED ', 'inverse', 'yellow'] : '',
    ` ${caption}  `,
    probesSpan(state),
  ];
  const room = width - widthOf(left) - widthOf(right);
  const name = visible(state.start?.name ?? '').slice(0, Math.max(0, room));
  const doing = state.ended ? state.start?.description : state.step;
  return [
    ...left,
    [name, 'bold'],
    fit(visible(doing ? `  ${doing}` : ''), room - name.length),
    ...right,
  ];
}

function probesSpan({ probes, lostEvents }: ViewState): Span {
  if (probes === null) return ['no probes', 'yellow'];
  if (probes.state === 'failed') return ['PROBES FAILED', 'red', 'bold'];
  if (lostEvents > 0) return [`LOST ${plural(lostEvents, 'event')}`, 'red', 'bold'];
  return ['probes ok', 'green'];
}

type Key = [key: string, meaning: string];

export function footerLine(controls: Controls, feed: Feed, actions: Action[]): Line {
  const { mode, filter, message } = controls;
  if (mode === 'filter') return [`/${filter}`, [' ', 'inverse'], '  Enter keeps it, Esc clears it'];
  const keys: Key[] = [['q', 'quit']];
  if (mode === 'main') {
    keys.push(['?', 'help']);
    if (feed.histories > 1) keys.push(['Tab', 'next']);
    keys.push(...actions.map(({ key, label }): Key => [key, label]));
    keys.push(['Enter', 'open'], ['/', 'filter'], ['Space', 'pause']);
    if (feed.playback) keys.push(['←→', 'seek'], ['+-', 'speed']);
  } else keys.push(['Esc', 'back'], ['↑↓', 'scroll']);
  return [
    message === '' ? '' : [`${message}  `, 'yellow', 'bold'],
    filter === '' ? '' : [`filter: ${filter}  `, 'yellow', 'bold'],
    ...keys.flatMap(([key, meaning]): Line => [[key, 'bold', 'cyan'], ` ${meaning}  `]),
  ];
}

const commonKeys: Key[] = [
  ['↑ ↓ PgUp PgDn', 'select a row, or scroll'],
  ['Enter', "open the row's evidence and stack trace"],
  ['/', 'keep the rows that hold some words'],
  ['Esc', 'go back; clear the filter; follow the newest row'],
  ['Space', 'pause, or go on'],
  ['Tab', 'show the next scenario'],
  ['q', 'quit'],
];

const replayKeys: Key[] = [
  ['← → Home End', 'seek'],
  ['n', 'go to the next disk error'],
  ['+ -', 'double or halve the speed'],
];

const glossary: Key[] = [
  ['correct', 'the broker logged the true cause'],
  ['misclassified', 'it logged the error under another cause, or too quietly'],
  ['silent', 'it logged nothing about the error'],
  ['waiting', 'its log has not been read far enough yet'],
  ['inconclusive', 'the evidence does not settle it'],
  ['kernel lanes', 'failed system calls, by what failed'],
  ['log lanes', 'records, by what the broker called them'],
];

export function helpLines(feed: Feed, actions: Action[]): Line[] {
  const row = ([key, meaning]: Key): Line => [[fit(` ${key}`, 17), 'bold'], meaning];
  const own = actions.map(({ key, label }): Key => [key, label]);
  const keys = [...commonKeys, ...(feed.playback ? replayKeys : []), ...own];
  return [...keys.map(row), [], ...glossary.map(row)];
}
