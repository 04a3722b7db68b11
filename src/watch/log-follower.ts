import { setTimeout as sleep } from 'node:timers/promises';
import type { LogFeed } from '../lab/log-feed.ts';
import { messageOf } from '../model/errors.ts';
import { type Emit, LOG_GRACE_MS } from '../model/events.ts';
import { now } from '../model/units.ts';
import type { BrokerProcess } from './broker-process.ts';
import type { LogSource, OpenLog } from './log-sources.ts';

const POLL_MS = 100;
const VOUCH_EVERY_MS = 1000;
const NO_VERDICTS = 'Disk errors are still reported, but get no verdict; name a log with --log.';

/** Reads the log during one life of a broker, and records how far it has been read. */
export class LogFollower {
  readonly #broker: BrokerProcess;
  readonly #open: OpenLog;
  readonly #emit: Emit;
  #source: LogSource | null = null;
  #said = '';
  #stopped = false;
  #loop: Promise<void> = Promise.resolve();

  constructor(broker: BrokerProcess, open: OpenLog, emit: Emit) {
    this.#broker = broker;
    this.#open = open;
    this.#emit = emit;
  }

  async start(): Promise<void> {
    await this.#read();
    this.#loop = this.#follow();
  }

  /** Gives the last errors their time to be logged, and reads to the end. */
  async stop(feed: LogFeed): Promise<void> {
    await sleep(LOG_GRACE_MS + POLL_MS);
    this.#stopped = true;
    await this.#loop;
    const through = now();
    const read = this.#source !== null && (await this.#read());
    feed.flush();
    if (read) this.#vouch(through);
    await this.#source?.close();
  }

  /** It vouches for a time one round later, when the records from before it have been parsed. */
  async #follow(): Promise<void> {
    let mark = now();
    while (!this.#stopped) {
      await sleep(POLL_MS);
      const due = now() - mark >= VOUCH_EVERY_MS;
      const read = (this.#source !== null || due) && (await this.#read());
      if (read && due) this.#vouch(mark);
      if (due) mark = now();
    }
  }

  async #read(): Promise<boolean> {
    try {
      const source = (this.#source ??= await this.#open(this.#broker.pid));
      await source?.read();
      this.#say(source ? `Following ${source.name}` : `No log file was found. ${NO_VERDICTS}`);
      return source !== null;
    } catch (error) {
      this.#say(`The log cannot be read: ${messageOf(error).trim()}. ${NO_VERDICTS}`);
      return false;
    }
  }

  #vouch(through: number): void {
    this.#emit({ type: 'log-read', broker: this.#broker.info.id, through });
  }

  #say(text: string): void {
    if (text !== this.#said) this.#emit({ type: 'step', text: (this.#said = text) });
  }
}
