import type { ByteRange } from '../model/events.ts';
import type { DiskFault } from './disk.ts';

export type Operation = 'read' | 'write' | 'flush';

export interface Fate {
  fails: boolean;
  delayMs: number;
  /** The ids of the faults that met the request. */
  hits: number[];
}

/** The faults in place on a portable disk, and what they do to each request. */
export class FaultTable {
  readonly #faults = new Map<number, DiskFault>();

  get isEmpty(): boolean {
    return this.#faults.size === 0;
  }

  set(id: number, fault: DiskFault | null): void {
    if (fault) this.#faults.set(id, fault);
    else this.#faults.delete(id);
  }

  decide(operation: Operation, request: ByteRange): Fate {
    const fate: Fate = { fails: false, delayMs: 0, hits: [] };
    for (const [id, fault] of this.#faults) {
      const delayMs = fault.kind === 'delay' ? delayOf(fault, operation) : 0;
      const fails = failsRequest(fault, operation, request);
      if (fails || delayMs > 0) fate.hits.push(id);
      fate.fails ||= fails;
      fate.delayMs += delayMs;
    }
    if (operation === 'write' && !fate.fails) this.#remap(request);
    return fate;
  }

  #remap(written: ByteRange): void {
    for (const fault of this.#faults.values()) {
      if (fault.kind !== 'bad-blocks') continue;
      fault.ranges = fault.ranges
        .flatMap(({ start, end }) => [
          { start, end: Math.min(end, written.start) },
          { start: Math.max(start, written.end), end },
        ])
        .filter(({ start, end }) => start < end);
    }
  }
}

function delayOf(fault: { readMs: number; writeMs: number }, operation: Operation): number {
  return operation === 'read' ? fault.readMs : fault.writeMs;
}

function failsRequest(fault: DiskFault, operation: Operation, request: ByteRange): boolean {
  const overlaps = ({ start, end }: ByteRange): boolean =>
    start < request.end && request.start < end;
  switch (fault.kind) {
    case 'bad-blocks':
      return operation === 'read' && fault.ranges.some(overlaps);
    case 'write-error':
      return operation === 'write' && (fault.ranges?.some(overlaps) ?? true);
    case 'flush-error':
      return operation === 'flush';
    case 'dead':
      return true;
    case 'delay':
      return false;
  }
}
