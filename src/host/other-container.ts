import { createInterface } from 'node:readline';
import { PassThrough, type Readable } from 'node:stream';
import type Docker from 'dockerode';
import { UserError } from '../model/errors.ts';
import { connectEngine, engineFailure, findRunningEngine, statusOf } from './engine.ts';
import type { Machine } from './machine.ts';
import { accepts, PRIVATE_SOCKET } from './private-engine.ts';

/** A container that is not ours to change. It is known by name, so it may be made anew. */
export class OtherContainer {
  readonly #handle: Docker.Container;

  private constructor(handle: Docker.Container) {
    this.#handle = handle;
  }

  static async find(machine: Machine, name: string): Promise<OtherContainer> {
    const fix = 'Check the name with "docker ps", or give the broker\'s process with --pid.';
    const socket = (await findRunningEngine(machine)) ?? PRIVATE_SOCKET;
    if (!(await accepts(socket))) throw new UserError('No Docker engine is running.', fix);
    const missing = new UserError(`There is no container named "${name}".`, fix);
    if (!/^\w[\w.-]*$/.test(name)) throw missing;
    const handle = (await connectEngine(socket)).docker.getContainer(name);
    await handle.inspect().catch((error: unknown) => {
      if (statusOf(error) !== 404) engineFailure(`inspect container ${name}`)(error);
      throw missing;
    });
    return new OtherContainer(handle);
  }

  /** Its first process, or 0 while it or the engine is away. */
  pid(): Promise<number> {
    return this.#handle.inspect().then(
      ({ State }) => State.Pid,
      () => 0,
    );
  }

  /** Follows what it prints from a time on, until it stops or the stream is destroyed. */
  async followOutput(sinceMs: number, onLine: (line: string) => void): Promise<Readable> {
    const { Config } = await this.#handle.inspect();
    const both = { stdout: true, stderr: true };
    // A lab's containers keep no log. No other is attached to: a stalled reader would block it.
    const stream = (await ('sendfault' in (Config.Labels ?? {})
      ? this.#handle.attach({ ...both, stream: true })
      : this.#handle.logs({ ...both, follow: true, since: sinceMs / 1000 }))) as Readable;
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    for (const output of [stdout, stderr]) createInterface(output).on('line', onLine);
    if (Config.Tty) stream.pipe(stdout);
    else (this.#handle.modem as Docker['modem']).demuxStream(stream, stdout, stderr);
    return stream.on('error', () => undefined);
  }
}
