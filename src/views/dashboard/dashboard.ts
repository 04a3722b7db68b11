import { createRequire } from 'node:module';
import blessed from 'blessed';
import type { Feed } from '../../model/view.ts';
import { footerLine, headerLine, helpLines } from './bars.ts';
import { type Action, Controls } from './controls.ts';
import { evidencePanel } from './evidence-panel.ts';
import { findingsPanel } from './findings-panel.ts';
import { healthPanel } from './health-panel.ts';
import { type PanelName, type Place, placePanels } from './layout.ts';
import { Pane } from './pane.ts';
import { type Line, type Size, wrap } from './spans.ts';
import { tablePanel } from './table-panel.ts';
import { timelinePanel } from './timeline-panel.ts';
import { TrafficChart } from './traffic-chart.ts';

export type { Action };

export interface DashboardOptions {
  feed: Feed;
  actions?: Action[] | undefined;
  colour: boolean;
  /** Called for `q` and Ctrl-C. The caller then closes the dashboard. */
  onQuit: () => void;
}

const FRAME_MS = { fastest: 250, slowest: 2000 };

/** The share of a core that drawing aims for. Costly frames come less often; keys never wait. */
const DRAWING_BUDGET = 0.01;

const titles = {
  findings: 'Findings',
  timeline: 'Timeline',
  table: 'Kernel errors and their log records',
  health: 'Brokers and host',
  evidence: 'Evidence',
};

/** Takes over the terminal, and draws a feed until it is closed. */
export class Dashboard {
  readonly #screen: blessed.Widgets.Screen;
  readonly #options: DashboardOptions;
  readonly #actions: Action[];
  readonly #controls: Controls;
  #painters: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  /** Blessed exits on a signal that nobody else handles, so handle signals before this. */
  constructor(options: DashboardOptions) {
    this.#options = options;
    this.#actions = options.actions ?? [];
    const say = (text: string): void => this.say(text);
    this.#controls = new Controls(options.feed, this.#actions, { quit: options.onQuit, say });
    this.#screen = blessed.screen({
      // Blessed cannot parse the terminfo files of current systems.
      terminal: createRequire(import.meta.url).resolve('blessed/usr/xterm-256color'),
      forceUnicode: true,
      fullUnicode: true,
    });
    // Borders go out as Unicode. The old line-drawing character set shows as letters in places.
    (this.#screen as unknown as { tput: { brokenACS: boolean } }).tput.brokenACS = true;
    this.#screen.on('keypress', (character: string | undefined, { name, full }) => {
      // Blessed reports the Enter key twice, under two names.
      if (name === 'return') return;
      this.#controls.press(/^\P{Cc}$/u.test(character ?? '') ? (character ?? '') : full);
      this.#draw();
    });
    this.#screen.on('resize', () => this.#layOut());
    this.#layOut();
    this.#tick();
  }

  /** Shows a message in the footer, until the next one or the next key. */
  say(text: string): void {
    this.#controls.message = text;
    this.#draw();
  }

  /** Gives the terminal back as it was. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#screen.destroy();
  }

  #tick(): void {
    const before = process.cpuUsage();
    this.#controls.refresh();
    this.#draw();
    const { user, system } = process.cpuUsage(before);
    const restMs = Math.max(FRAME_MS.fastest, (user + system) / 1000 / DRAWING_BUDGET);
    this.#timer = setTimeout(() => this.#tick(), Math.min(FRAME_MS.slowest, restMs));
  }

  #draw(): void {
    if (this.#closed) return;
    for (const paint of this.#painters) paint();
    this.#screen.render();
  }

  /** Charts size their canvas once, so a resize makes every widget anew. */
  #layOut(): void {
    for (const child of [...this.#screen.children]) child.destroy();
    const { feed } = this.#options;
    const controls = this.#controls;
    const [width, height] = [Number(this.#screen.width), Number(this.#screen.height)];
    const strip = { left: 0, width, height: 1, border: false };
    const body = { ...strip, top: 1, height: Math.max(1, height - 2) };
    const places = [...placePanels({ width, height })];
    const tooSmall = (): Line[] => wrap('The terminal is too small.', width).map((text) => [text]);
    this.#painters = [
      this.#text({ ...strip, top: 0 }, '', () => [
        headerLine(controls.state, feed.caption(), controls.paused, width),
      ]),
      this.#text({ ...strip, top: height - 1 }, '', () => [
        footerLine(controls, feed, this.#actions),
      ]),
      ...(places.length === 0
        ? [this.#text(body, '', tooSmall)]
        : [
            ...places.map(([name, place]) => this.#panel(name, place)),
            this.#overlay('evidence', body, 'Evidence', (size) => this.#lines('evidence', size)),
            this.#overlay('help', body, 'Help', () => helpLines(feed, this.#actions)),
          ]),
    ];
    this.#draw();
  }

  #panel(name: PanelName, place: Place): () => void {
    if (name !== 'plaintext' && name !== 'tls') {
      return this.#text(place, titles[name], (size) => this.#lines(name, size));
    }
    const chart = new TrafficChart(this.#screen, place, name, this.#options.colour);
    return () => chart.show(this.#controls.state.timeline);
  }

  #lines(name: keyof typeof titles, size: Size): Line[] {
    const { state } = this.#controls;
    if (name === 'findings') return findingsPanel(state, size);
    if (name === 'timeline') return timelinePanel(state, size);
    if (name === 'health') return healthPanel(state, size);
    const { rows, index, row } = this.#controls.selection();
    if (name === 'table') return tablePanel(state, rows, index, size);
    return evidencePanel(state, row, size.width);
  }

  #text(place: Place, title: string, lines: (size: Size) => Line[]): () => void {
    const pane = new Pane(this.#screen, place, title, this.#options.colour);
    return () => pane.show(lines(pane.size));
  }

  #overlay(
    mode: Controls['mode'],
    place: Place,
    title: string,
    lines: (size: Size) => Line[],
  ): () => void {
    const pane = new Pane(this.#screen, { ...place, border: true }, title, this.#options.colour);
    const controls = this.#controls;
    return () => {
      pane.box.hidden = controls.mode !== mode;
      if (pane.box.hidden) return;
      const all = lines(pane.size);
      controls.scroll = Math.max(0, Math.min(controls.scroll, all.length - pane.size.height));
      pane.show(all.slice(controls.scroll));
    };
  }
}
