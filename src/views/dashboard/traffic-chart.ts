import { createRequire } from 'node:module';
import type blessed from 'blessed';
import type contrib from 'blessed-contrib';
import type { ListenerName } from '../../model/events.ts';
import { formatBytes, KiB, MiB } from '../../model/units.ts';
import type { Lane, Timeline } from '../../model/view.ts';
import { laneColour, resample, timeAt } from '../lanes.ts';
import type { Place } from './layout.ts';
import { boxOptions } from './pane.ts';
import { clock, paint, type Span } from './spans.ts';

// The package's index would load every widget, with a world map and a Markdown parser.
const lineChart = createRequire(import.meta.url)(
  'blessed-contrib/lib/widget/charts/line.js',
) as typeof contrib.line;

type Chart = contrib.Widgets.LineElement & {
  options: { maxY?: number };
  ctx: { clearRect: () => void; canvas: { clear: () => void; chars: unknown[] } };
};

/** One listener's bytes by sendfile against its bytes copied. */
export class TrafficChart {
  readonly #chart: Chart;
  readonly #listener: ListenerName;
  readonly #place: Place;
  readonly #colour: boolean;

  constructor(
    screen: blessed.Widgets.Screen,
    place: Place,
    listener: ListenerName,
    colour: boolean,
  ) {
    const style = { text: 'normal', baseline: 'normal' };
    const options = { ...boxOptions(place, listener), screen, style, numYLabels: 4 };
    this.#chart = lineChart(options) as Chart;
    screen.append(this.#chart);
    // The canvas clears itself dot by dot, which costs more than all the rest of a frame.
    const { ctx } = this.#chart;
    ctx.clearRect = () => {
      ctx.canvas.clear();
      ctx.canvas.chars.fill(null);
    };
    this.#listener = listener;
    this.#place = place;
    this.#colour = colour;
  }

  show(timeline: Timeline): void {
    const points = Math.max(2, Math.min(timeline.buckets, this.#place.width));
    const lanes = timeline.lanes
      .filter(({ source }) => source === this.#listener)
      .map((lane) => resample(lane, points));
    const perSecond = 1000 / timeline.bucketMs;
    const peak = Math.max(0, ...lanes.flatMap(({ values }) => values)) * perSecond;
    const [unit, unitBytes] = peak >= 4 * MiB ? ['MiB/s', MiB] : ['KiB/s', KiB];
    const x = Array.from({ length: points }, (_, at) => clock(timeAt(timeline, at / points)));
    const lines = lanes.toReversed().map((lane) => ({
      x,
      y: lane.values.map((bytes) => (bytes * perSecond) / unitBytes),
      style: { line: this.#colour ? laneColour(lane) : 'normal' },
    }));
    // A multiple of four gives each label a whole number.
    this.#chart.options.maxY = 4 * Math.ceil(peak / unitBytes / 4 + 0.01);
    this.#chart.setData(lines.length > 0 ? lines : [{ x, y: [] }]);
    const legend = lanes.length > 0 ? lanes.map(legendEntry) : ['no such listener '];
    const title = [` ${this.#listener}, ${unit}: `, ...legend];
    this.#chart.setLabel(paint(title, this.#place.width - 4, this.#colour));
  }
}

function legendEntry(lane: Lane): Span {
  return [`${lane.name} ${formatBytes(lane.total)} `, laneColour(lane)];
}
