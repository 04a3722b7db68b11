import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { Appender } from '../history/recorder.ts';
import { brokerSide } from '../kafka/wire.ts';
import type { Emit } from '../model/events.ts';
import { now } from '../model/units.ts';
import { until } from '../model/wait.ts';
import { LogFeed } from './log-feed.ts';
import { readMetrics } from './metrics.ts';

const CANARY_TIMEOUT_MS = 30_000;

/** A lab node's output: stored whole, fed to the history, and watched for a few milestones. */
export class BrokerLog {
  /** These four are about the node's current life. */
  started = false;
  directoryFailed = false;
  /** Whether a directory has failed, and the broker has yet to go on without it or to halt. */
  handlingFailure = false;
  lastComplaint: string | null = null;
  /** The latest epoch in which this node became the active controller. */
  controllerEpoch = 0;
  readonly #id: number;
  readonly #emit: Emit;
  readonly #file: Appender;
  readonly #feed: LogFeed;
  /** Each canary's end of its connection, and whether the broker has logged its closing. */
  readonly #canaries = new Map<string, boolean>();
  #following = false;

  constructor(id: number, path: string, emit: Emit) {
    this.#id = id;
    this.#emit = emit;
    this.#file = new Appender(path);
    this.#feed = new LogFeed(id, emit, ({ message }, { connection, directoryFailed }) => {
      if (directoryFailed && !this.directoryFailed)
        this.directoryFailed = this.handlingFailure = true;
      if (message.includes('Stopped serving replicas in dir')) this.handlingFailure = false;
      return this.#canaries.delete(`-${connection?.remoteAddress}:${connection?.remotePort}-`);
    });
  }

  /** Reads one life's output, and resolves at its end. */
  async follow(outputs: Readable[]): Promise<void> {
    this.started = this.directoryFailed = this.handlingFailure = false;
    this.lastComplaint = null;
    this.#following = true;
    const lines = outputs.map((one) =>
      createInterface(one).on('line', (line) => this.#onLine(line)),
    );
    await Promise.all(lines.map((reader) => once(reader, 'close')));
    this.#feed.flush();
    this.#following = false;
  }

  /**
   * Proves that the log is being read, by closing a connection and waiting for the line about it.
   * Without this, a stuck pipe would pass for a silent broker.
   */
  async catchUp(address: string, port: number, signal: AbortSignal): Promise<void> {
    const through = now();
    let mark = '';
    const canary = connect(port, address, () => {
      const { remoteAddress, remotePort } = brokerSide(canary);
      this.#canaries.set((mark = `-${remoteAddress}:${remotePort}-`), false);
      canary.destroy();
    }).on('error', () => undefined);
    const logged = (): boolean => mark !== '' && this.#canaries.get(mark) !== false;
    const options = { timeoutMs: CANARY_TIMEOUT_MS, intervalMs: 2, signal };
    const caughtUp = await until(() => !this.#following || logged(), options).finally(() =>
      canary.destroy(),
    );
    if (caughtUp) this.#emit({ type: 'log-read', broker: this.#id, through });
  }

  close(): void {
    this.#file.close();
  }

  #onLine(line: string): void {
    const metrics = readMetrics(this.#id, line);
    if (metrics) return this.#emit(metrics);
    this.#file.append(`${line}\n`);
    this.#feed.push(line);
    if (line.includes('Kafka Server started')) this.started = true;
    const epoch = /Becoming the active controller at epoch (\d+)/.exec(line)?.[1];
    if (epoch !== undefined) this.controllerEpoch = Number(epoch);
    if (/^(Caused by: |Exception in thread "\w+" |Error: )?[\w.$]*(Exception|Error)\b/.test(line)) {
      this.lastComplaint = line.replace(/^(Caused by: |Exception in thread "\w+" )/, '');
    } else if (!line.startsWith('[') && !line.startsWith('\t') && !this.started && line.trim()) {
      this.lastComplaint ??= line;
    }
    for (const mark of this.#canaries.keys())
      if (line.includes(mark)) this.#canaries.set(mark, true);
  }
}
