import type { Machine } from '../host/machine.ts';
import { OtherContainer } from '../host/other-container.ts';
import { isAlive } from '../host/processes.ts';
import { LogFeed } from '../lab/log-feed.ts';
import { UserError } from '../model/errors.ts';
import type { Emit } from '../model/events.ts';
import { until, withCleanUp } from '../model/wait.ts';
import type { BrokerProcess } from './broker-process.ts';
import { Incidents } from './incidents.ts';
import { LogFollower } from './log-follower.ts';
import { containerLog, namedLog, type OpenLog, ownLog } from './log-sources.ts';
import { Probing } from './probing.ts';
import { containerTarget, processTarget, type Target } from './target.ts';

export interface Subject extends Machine {
  /** Give this or `container`. */
  pid?: number | undefined;
  container?: string | undefined;
  /** The broker's log file. By default, the container's output or the file that it has open. */
  log?: string | undefined;
  /** The broker's settings, where the file that it was started with will not do. */
  serverProps?: string | undefined;
}

const POLLING = { timeoutMs: Infinity, intervalMs: 250 };

/** Records what a broker that is not ours does, through all its lives. It only ever reads. */
export class Watcher {
  readonly #target: Target;
  readonly #name: string;
  readonly #emit: Emit;
  readonly #feed: LogFeed;
  readonly #incidents: Incidents;
  readonly #probing: Probing;
  #broker: BrokerProcess;
  #log!: { open: OpenLog; close?: () => Promise<void> };

  private constructor(subject: Subject, target: Target, emit: Emit) {
    this.#target = target;
    this.#broker = target.first;
    this.#name = subject.container ?? `broker ${target.first.info.id}`;
    this.#emit = emit;
    this.#feed = new LogFeed(target.first.info.id, emit);
    this.#incidents = new Incidents(emit);
    this.#probing = new Probing(subject, (event, t) => {
      emit(event, t);
      if (event.type === 'kernel-error') this.#incidents.add(event, this.#broker);
    });
  }

  /** Finds the broker, or throws. Nothing is emitted before `run`. */
  static async find(subject: Subject, emit: Emit): Promise<Watcher> {
    const { pid, container: name, log, serverProps } = subject;
    if ((pid === undefined) === (name === undefined)) {
      throw new UserError('A watch needs one broker.', 'Give either --pid N or --container NAME.');
    }
    const container = name === undefined ? null : await OtherContainer.find(subject, name);
    const target = await (container
      ? containerTarget(container, serverProps)
      : processTarget(pid ?? 0, serverProps));
    const watcher = new Watcher(subject, target, emit);
    const onLine = (line: string): void => watcher.#feed.push(line);
    if (log !== undefined) watcher.#log = await namedLog(log, onLine);
    else watcher.#log = { open: container ? containerLog(container, onLine) : ownLog(onLine) };
    return watcher;
  }

  /** Resolves when `stop` has aborted and everything is recorded. */
  async run(stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      await this.#watchLife(stop);
      if (stop.aborted) break;
      this.#emit({ type: 'broker', broker: this.#broker.info.id, state: 'exited' });
      this.#emit({ type: 'step', text: 'Waiting for the broker to start again' });
      const next = await until(async () => stop.aborted || this.#target.next(), POLLING);
      if (typeof next === 'object') this.#broker = next;
    }
  }

  async close(): Promise<void> {
    await this.#log.close?.();
  }

  async #watchLife(stop: AbortSignal): Promise<void> {
    const { pid, info } = this.#broker;
    const description = `process ${pid}`;
    this.#emit({ type: 'start', mode: 'watch', name: this.#name, description, nodes: [info] });
    // The checks forget a failed directory at `starting`.
    this.#emit({ type: 'broker', broker: info.id, state: 'starting' });
    this.#emit({ type: 'broker', broker: info.id, state: 'up' });
    const log = new LogFollower(this.#broker, this.#log.open, this.#emit);
    await log.start();
    const over = new AbortController();
    const isOver = (): boolean => stop.aborted || !isAlive(pid);
    const timer = setInterval(() => isOver() && over.abort(), POLLING.intervalMs);
    await withCleanUp(
      () => this.#probing.keepOn(this.#broker, over.signal),
      async () => {
        clearInterval(timer);
        await Promise.all([log.stop(this.#feed), this.#incidents.drain()]);
      },
    );
  }
}
