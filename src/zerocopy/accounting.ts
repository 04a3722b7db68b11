import type { Lab } from '../lab/lab.ts';
import type { ListenerName, Role } from '../model/events.ts';
import type { Latency } from '../model/latency.ts';
import type { CallCounts, Transfer } from '../model/zerocopy.ts';
import type { Bpftrace } from '../probes/bpftrace.ts';
import { addCalls, callPrograms, CallReader, countCalls } from '../probes/calls.ts';
import { latencyPrograms, readLatency } from '../probes/latency.ts';

export interface Observation {
  /** For each listener, in all brokers together. */
  transferOf(name: ListenerName, role: Role, recordBytes: number | null): Transfer;
  /** Made by any thread. */
  syscalls: number;
  latency: Latency[];
}

/** Attributes bytes and system calls to listeners, over a stretch of work. */
export class Accounting {
  readonly #lab: Lab;
  readonly #bpftrace: Bpftrace;
  readonly #calls = new CallReader();

  private constructor(lab: Lab, bpftrace: Bpftrace) {
    this.#lab = lab;
    this.#bpftrace = bpftrace;
  }

  /** Its probes see every call, so stop it before measuring CPU. */
  static async start(lab: Lab): Promise<Accounting> {
    const both = [callPrograms, latencyPrograms];
    const programs = { files: both.flatMap((p) => p.files), print: both.flatMap((p) => p.print) };
    return new Accounting(lab, await lab.tracer.alongside(lab.scope.child(), programs));
  }

  async observe(work: () => Promise<unknown>): Promise<Observation> {
    const { tracer, recorder } = this.#lab;
    await tracer.flush();
    this.#calls.read(await this.#bpftrace.report());
    const sent = new Map<string, number>();
    const unfollow = recorder.follow((event) => {
      if (event.type !== 'traffic') return;
      const key = event.listener + event.role;
      sent.set(key, (sent.get(key) ?? 0) + event.sendfileBytes);
    });
    await work();
    await tracer.flush();
    unfollow();
    const maps = await this.#bpftrace.report();
    const threads = [...this.#calls.read(maps)];
    const callsOf = (name: ListenerName, role: Role): CallCounts => {
      const serves = ([tid]: [number, CallCounts]): boolean => {
        const listener = tracer.listenerOf(tid)?.listener;
        return listener?.name === name && listener.role === role;
      };
      return addCalls(threads.filter(serves).map(([, calls]) => calls));
    };
    return {
      transferOf: (name, role, recordBytes) => ({
        ...{ name, role, recordBytes, calls: callsOf(name, role), problem: null },
        sendfileBytes: sent.get(name + role) ?? 0,
      }),
      syscalls: countCalls(addCalls(threads.map(([, calls]) => calls))),
      latency: readLatency(maps, tracer),
    };
  }

  stop(): Promise<void> {
    return this.#bpftrace.stop();
  }
}
