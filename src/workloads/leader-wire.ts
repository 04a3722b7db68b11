import { asWireError, type Wire, WireError } from '../kafka/wire.ts';
import type { Lab } from '../lab/lab.ts';
import type { ListenerName } from '../model/events.ts';

/** A connection to whoever leads a partition. After a failure it looks for the leader again. */
export class LeaderWire {
  /** The broker of the latest attempt, if a leader was found. */
  broker: number | null = null;
  readonly #lab: Lab;
  readonly #partition: string;
  readonly #listener: ListenerName;
  readonly #timeoutMs: number;
  #wire: Wire | undefined;

  constructor(lab: Lab, partition: string, listener: ListenerName, timeoutMs: number) {
    this.#lab = lab;
    this.#partition = partition;
    this.#listener = listener;
    this.#timeoutMs = timeoutMs;
  }

  async open(): Promise<Wire | WireError> {
    const { cluster, scope } = this.#lab;
    scope.signal.throwIfAborted();
    if (this.#wire?.isOpen) return this.#wire;
    const leader = await cluster.leaderOf(this.#partition);
    this.broker = leader?.id ?? null;
    if (!leader) return new WireError('unavailable', 'no leader');
    const wire = await cluster.connect(leader, this.#listener, this.#timeoutMs).catch(asWireError);
    if (!(wire instanceof WireError)) this.#wire = wire;
    return wire;
  }

  close(): void {
    this.#wire?.close();
  }
}
