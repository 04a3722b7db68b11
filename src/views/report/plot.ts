import { formatCount } from '../../model/text.ts';
import { formatBytes, formatDuration } from '../../model/units.ts';
import type { FaultView, Lane, Timeline, ViewState } from '../../model/view.ts';
import * as lanes from '../lanes.ts';
import { type Markup, markup } from './html.ts';

const [LEFT, PLOT, RIGHT] = [200, 720, 80];
const [LANE, AXIS] = [28, 24];
const TICKS = 6;

const xOf = (share: number): number => +(LEFT + Math.max(0, Math.min(1, share)) * PLOT).toFixed(2);

/** Traffic, kernel errors and log classes on one time axis, with the faults shaded. */
export function timelinePlot({ timeline, faults, now }: ViewState): Markup {
  const shown = lanes.orderedLanes(timeline);
  const bottom = (shown.length + 1) * LANE;
  const rows = shown.map((lane, index) =>
    laneRow(lane, timeline, lanes.peakOf(shown, lane.unit), (index + 2) * LANE),
  );
  const ticks = Array.from({ length: TICKS + 1 }, (_, tick) => {
    const time = new Date(lanes.timeAt(timeline, tick / TICKS)).toISOString().slice(11, 21);
    return markup`<text class="tick" x="${xOf(tick / TICKS)}" y="${bottom + 18}">${time}</text>`;
  });
  return markup`<figure>
<svg viewBox="0 0 ${LEFT + PLOT + RIGHT} ${bottom + AXIS}" role="img" aria-label="Timeline">
${faults.map((fault) => faultBand(fault, timeline, now, bottom))}${rows}${ticks}</svg>
<figcaption>Times are UTC. Each bar is ${formatDuration(timeline.bucketMs)}, with the totals on the right.
Kernel lanes count failed system calls by what failed, and log lanes count records by what the broker
called them.</figcaption></figure>`;
}

function laneRow(lane: Lane, { buckets }: Timeline, peak: number, baseline: number): Markup {
  const isTraffic = lane.unit === 'bytes';
  const bars = lane.values.map((value, bucket) => {
    // A single error must be seen beside a storm.
    const height = Math.max(isTraffic ? 1 : 4, Math.round((value / peak) * (LANE - 4)));
    const width = Math.max(1.5, (PLOT / buckets) * 0.92).toFixed(2);
    return (
      value > 0 &&
      markup`<rect x="${xOf(bucket / buckets)}" y="${baseline - height}" width="${width}"
height="${height}"><title>${isTraffic ? formatBytes(value) : formatCount(value)}</title></rect>`
    );
  });
  return markup`<text y="${baseline - 6}">${lanes.laneTitle(lane)}</text>
<line x1="${LEFT}" x2="${LEFT + PLOT}" y1="${baseline}" y2="${baseline}"/>
<g class="${lanes.laneColour(lane)}">${bars}</g>
<text class="total" x="${LEFT + PLOT + RIGHT}" y="${baseline - 6}">${lanes.laneTotal(lane)}</text>`;
}

function faultBand(fault: FaultView, timeline: Timeline, now: number, bottom: number): Markup {
  const from = xOf(lanes.shareOf(timeline, fault.t));
  const width = Math.max(2, xOf(lanes.shareOf(timeline, fault.healedAt ?? now)) - from);
  return markup`<g class="fault"><title>${fault.text}</title>
<rect x="${from}" width="${width.toFixed(2)}" height="${bottom}"/>
<text x="${from + 4}" y="${fault.id % 2 === 0 ? 26 : 13}">fault ${fault.id}</text></g>`;
}
