import { setTimeout as sleep } from 'node:timers/promises';
import { Scope } from '../host/journal.ts';
import type { Machine } from '../host/machine.ts';
import { reserve } from '../host/reservation.ts';
import { messageOf } from '../model/errors.ts';
import type { Emit } from '../model/events.ts';
import { withCleanUp } from '../model/wait.ts';
import { sampleLatency } from '../probes/latency.ts';
import { Tracer } from '../probes/tracer.ts';
import type { BrokerProcess } from './broker-process.ts';

const REPORT_EVERY_MS = 1000;
const LATENCY_SAMPLE_MS = 1000;
const LATENCY_EVERY_MS = 60_000;
const REATTACH_AFTER_MS = 10_000;

/** Sleeps, but not past the signal. */
function rest(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}

/** A scope's journal only grows, so each piece of a weeks-long watch gets a scope of its own. */
async function inOwnScope<T>(signal: AbortSignal, work: (scope: Scope) => Promise<T>): Promise<T> {
  const scope = await Scope.open(signal);
  return withCleanUp(
    () => work(scope),
    () => scope.close(),
  );
}

/** Keeps probes on a broker's process, and puts them back if they die. */
export class Probing {
  readonly #machine: Machine;
  readonly #emit: Emit;
  #everStarted = false;

  constructor(machine: Machine, emit: Emit) {
    this.#machine = machine;
    this.#emit = emit;
  }

  /** Resolves when `over` has aborted and the last error is recorded. */
  async keepOn(broker: BrokerProcess, over: AbortSignal): Promise<void> {
    while (!over.aborted) {
      await inOwnScope(over, (scope) => this.#trace(scope, broker)).catch((error: unknown) => {
        if (over.aborted) return;
        // Probes that never attached are the user's to fix.
        if (!this.#everStarted) throw error;
        this.#emit({ type: 'probes', state: 'failed', text: messageOf(error) });
      });
      await rest(REATTACH_AFTER_MS, over);
    }
  }

  async #trace(scope: Scope, { pid, traced }: BrokerProcess): Promise<void> {
    const { firstUid, lastUid } = reserve(scope);
    const tracer = await Tracer.start(scope, {
      machine: this.#machine,
      traced: { firstUid, lastUid, pid },
      brokers: () => [traced],
      reportEveryMs: REPORT_EVERY_MS,
      emit: (event, t) => {
        this.#emit(event, t);
        if (event.type === 'probes' && event.state === 'failed') scope.abort(new Error(event.text));
      },
    });
    this.#everStarted = true;
    while (!scope.signal.aborted) {
      await this.#sample(tracer, scope.signal);
      await rest(LATENCY_EVERY_MS, scope.signal);
    }
    await tracer.flush();
  }

  async #sample(tracer: Tracer, signal: AbortSignal): Promise<void> {
    const sample = inOwnScope(signal, (scope) =>
      sampleLatency(scope, tracer, () => rest(LATENCY_SAMPLE_MS, signal)),
    );
    // Latency is context, never evidence: a failed sample is only a gap in a chart.
    for (const latency of await sample.catch(() => [])) this.#emit({ type: 'latency', ...latency });
  }
}
