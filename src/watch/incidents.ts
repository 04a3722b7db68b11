import { createReadStream } from 'node:fs';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { offsetsAround } from '../kafka/offset-index.ts';
import { baseOffsetOf } from '../kafka/segments.ts';
import { mappedFileFault, rules } from '../logs/rules.ts';
import type { Emit, IncidentEvent, KernelErrorEvent } from '../model/events.ts';
import { BLOCK_BYTES, KiB, MiB } from '../model/units.ts';
import type { BrokerProcess } from './broker-process.ts';

const REMEMBERED_PLACES = 1000;
const MAX_WAITING = 10;
const MAX_INDEX_BYTES = 32 * MiB;
const INDEX_TIMEOUT_MS = 2000;

/** A failed pread64 names where it began, and TLS reads this much at a time. */
const PREAD_BYTES = 32 * KiB;

/** A dying disk fails in countless places, and each would cost it another read of an index. */
const REST_MS = 200;

/** Adds to the first disk error at each place what an operator needs to act on it. */
export class Incidents {
  readonly #emit: Emit;
  readonly #seen = new Set<string>();
  #queue: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #reading = false;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  add(error: KernelErrorEvent, process: BrokerProcess): void {
    const { broker, errno, logDir, file, position } = error;
    const key = [errno, logDir, file, position].join();
    if (error.subject !== 'file' || this.#seen.has(key) || this.#waiting >= MAX_WAITING) return;
    if (this.#seen.size >= REMEMBERED_PLACES) this.#seen.clear();
    this.#seen.add(key);
    this.#waiting++;
    const device = process.info.logDirs.find(({ path }) => path === logDir)?.device ?? null;
    const rule = rules.find(({ errnos }) => errnos?.some((one) => one === errno));
    const { nextStep } = rule ?? mappedFileFault;
    this.#queue = this.#queue.then(async () => {
      const timeout = sleep(INDEX_TIMEOUT_MS, null, { ref: false });
      const offsets = await Promise.race([this.#offsets(error, process), timeout]);
      const place = { broker, errno, logDir, file, position };
      this.#emit({ type: 'incident', ...place, device, offsets, nextStep });
      await sleep(REST_MS);
      this.#waiting--;
    });
  }

  async drain(): Promise<void> {
    await this.#queue;
  }

  /** The index is on the failing disk too: it may not answer, and then no second read is tried. */
  async #offsets(
    { syscall, logDir, file, position }: KernelErrorEvent,
    { traced }: BrokerProcess,
  ): Promise<IncidentEvent['offsets']> {
    const dir = traced.logDirs.find(({ path }) => path === logDir);
    if (!dir || position === null || !file?.endsWith('.log') || this.#reading) return null;
    this.#reading = true;
    const path = join(dir.hostPath, file.replace(/log$/, 'index'));
    const index = await buffer(createReadStream(path, { end: MAX_INDEX_BYTES })).catch(() => null);
    this.#reading = false;
    const end = position + (syscall === 'pread64' ? PREAD_BYTES : BLOCK_BYTES);
    return index && offsetsAround(index, baseOffsetOf(basename(file)), { start: position, end });
  }
}
