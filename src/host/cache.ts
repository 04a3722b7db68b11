import { existsSync } from 'node:fs';
import { mkdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '../model/errors.ts';
import { run } from './command.ts';
import { withLock } from './lock.ts';
import { DEFAULT_CACHE_DIR, type Machine } from './machine.ts';

/** Folders that are slow to make. An entry appears whole or not at all, and is made only once. */
export class Cache {
  readonly path: string;
  readonly #signal: AbortSignal;

  private constructor(path: string, signal: AbortSignal) {
    this.path = path;
    this.#signal = signal;
  }

  static async open(machine: Machine, signal: AbortSignal): Promise<Cache> {
    const wanted = machine.cacheDir ?? DEFAULT_CACHE_DIR;
    await mkdir(wanted, { recursive: true, mode: 0o755 });
    const path = await realpath(wanted);
    await refuseIfShared(path);
    return new Cache(path, signal);
  }

  find(name: string): string | null {
    return existsSync(join(this.path, name)) ? join(this.path, name) : null;
  }

  /** Gives the entry's folder, first having `fill` make its content if it is not there. */
  async get(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
    const make = async (): Promise<string> => {
      const partial = join(this.path, `${name}.partial`);
      await rm(partial, { recursive: true, force: true });
      await mkdir(partial);
      try {
        await fill(partial);
        // Brokers run under uids of their own, whatever our umask is.
        await run('chmod', ['-R', 'a+rX,go-w', partial]);
        await rename(partial, join(this.path, name));
      } finally {
        await rm(partial, { recursive: true, force: true });
      }
      return join(this.path, name);
    };
    const group = name.split('-')[0] ?? name;
    return this.find(name) ?? this.exclusive(group, async () => this.find(name) ?? make());
  }

  /** Runs `work` while no other run does work of the same group. */
  async exclusive<T>(group: string, work: () => Promise<T>): Promise<T> {
    const lock = join(this.path, 'locks', group);
    await mkdir(lock, { recursive: true, mode: 0o700 });
    return withLock(lock, work, this.#signal);
  }
}

/** Root runs what is cached, so no other user may be able to put anything there. */
async function refuseIfShared(cache: string): Promise<void> {
  for (let path = cache; path !== '/'; path = dirname(path)) {
    const { uid, mode } = await stat(path);
    const sticky = path !== cache && (mode & 0o1000) !== 0;
    if (uid !== 0 || ((mode & 0o022) !== 0 && !sticky)) {
      throw new UserError(
        `The cache ${cache} is unsafe: users other than root can change ${path}.`,
        'Set SENDFAULT_CACHE to a folder that only root can change, or unset it.',
      );
    }
  }
}
