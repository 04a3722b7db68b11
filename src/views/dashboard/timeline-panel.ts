import type { Lane, Timeline, ViewState } from '../../model/view.ts';
import * as lanes from '../lanes.ts';
import { clock, fit, type Line, type Size } from './spans.ts';

/** No full block, so that neighbouring lanes never touch. */
const BARS = '▁▂▃▄▅▆▇';
const TOTAL_WIDTH = 10;

/** Traffic, kernel errors, log classes and faults, on one time axis. */
export function timelinePanel(state: ViewState, { width, height }: Size): Line[] {
  const { timeline } = state;
  const hasFaults = state.start?.mode !== 'watch';
  const chosen = choose(timeline, height - (hasFaults ? 2 : 1));
  const titleWidth = Math.max(6, ...chosen.map((lane) => lanes.laneTitle(lane).length)) + 1;
  const columns = width - titleWidth - TOTAL_WIDTH;
  const shown = chosen.map((lane) => lanes.resample(lane, columns));
  const peaks = { bytes: lanes.peakOf(shown, 'bytes'), events: lanes.peakOf(shown, 'events') };
  const rows = shown.map((lane): Line => [
    fit(lanes.laneTitle(lane), titleWidth),
    [
      lane.values.map((value) => bar(value / peaks[lane.unit], lane)).join(''),
      lanes.laneColour(lane),
    ],
    [lanes.laneTotal(lane).padStart(TOTAL_WIDTH), 'bold'],
  ]);
  const faults: Line = [fit('faults', titleWidth), [faultMarks(state, columns), 'magenta', 'bold']];
  return [
    ['─'.repeat(titleWidth), axis(timeline, columns), ' total'.padStart(TOTAL_WIDTH, '─')],
    ...rows,
    ...(hasFaults ? [faults] : []),
  ];
}

/** Where lanes outnumber rows, those that say least about disks and clients are left out. */
function choose(timeline: Timeline, room: number): Lane[] {
  const rank = ({ source, name, total }: Lane): number => {
    if (['disk', 'storage', 'network'].includes(name)) return 0;
    if (source.includes(' ')) return source.endsWith('controller') ? 4 : 3;
    return total > 0 && name === 'other' ? 2 : 1 + Number(name === 'socket') * 1.5;
  };
  const ordered = lanes.orderedLanes(timeline);
  const kept = ordered.toSorted((a, b) => rank(a) - rank(b)).slice(0, room);
  // Half of a listener's pair would mislead.
  const whole = (lane: Lane): boolean =>
    lane.unit === 'events' || kept.filter(({ source }) => source === lane.source).length === 2;
  return ordered.filter((lane) => kept.includes(lane) && whole(lane));
}

function bar(share: number, { unit }: Lane): string {
  if (share === 0) return ' ';
  // Protocol chatter should not look like data, and a single error must never look like chatter.
  if (unit === 'bytes' && share < 1 / 64) return '.';
  return BARS.charAt(Math.ceil(share * BARS.length) - 1);
}

function axis(timeline: Timeline, columns: number): string {
  const decimals = timeline.buckets * timeline.bucketMs < 20_000 ? 1 : 0;
  const tickWidth = 17;
  let text = '';
  while (timeline.buckets > 0 && text.length + tickWidth <= columns) {
    const t = lanes.timeAt(timeline, text.length / columns);
    text += `┬${clock(t, decimals)}`.padEnd(tickWidth, '─');
  }
  return text.padEnd(columns, '─');
}

/** Each fault is its number, and a bar until it is healed. */
function faultMarks({ faults, timeline, now }: ViewState, columns: number): string {
  const marks = Array<string>(columns).fill(' ');
  const columnOf = (t: number): number =>
    Math.max(0, Math.min(columns - 1, Math.floor(lanes.shareOf(timeline, t) * columns)));
  const inView = faults.filter(({ healedAt }) => (healedAt ?? now) >= timeline.start);
  for (const { t, healedAt } of inView) {
    marks.fill('━', columnOf(t), healedAt === null ? columns : columnOf(healedAt) + 1);
  }
  for (const { id, t } of inView) marks.splice(columnOf(t), String(id).length, ...String(id));
  return marks.join('').slice(0, columns);
}
