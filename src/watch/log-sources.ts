import { Tail } from '../history/tail.ts';
import type { OtherContainer } from '../host/other-container.ts';
import { isAlive } from '../host/processes.ts';
import { messageOf, UserError } from '../model/errors.ts';
import { logFileOf } from './broker-process.ts';

export type OnLine = (line: string) => void;

/** A broker's log, during one life of the broker. */
export interface LogSource {
  name: string;
  /** Delivers what has been logged so far, and throws if it cannot. */
  read(): Promise<void>;
  close(): unknown;
}

/** Gives null if the process has no log that can be followed. */
export type OpenLog = (pid: number) => Promise<LogSource | null>;

/** One file through all lives, so that no line between them is missed. Its owner closes it. */
export async function namedLog(
  path: string,
  onLine: OnLine,
): Promise<{ open: OpenLog; close: () => Promise<void> }> {
  const tail = await Tail.open(path, 'end', onLine).catch((error: unknown) => {
    const fix = "Give --log the path of the broker's server.log, as this machine sees it.";
    throw new UserError(`Cannot follow ${path}: ${messageOf(error)}`, fix);
  });
  const source = { name: path, read: () => tail.read(), close: () => undefined };
  return { open: () => Promise.resolve(source), close: () => tail.close() };
}

export function ownLog(onLine: OnLine): OpenLog {
  return async (pid) => {
    const name = logFileOf(pid);
    if (name === null) return null;
    const tail = await Tail.open(`/proc/${pid}/root${name}`, 'end', onLine);
    return { name, read: () => tail.read(), close: () => tail.close() };
  };
}

export function containerLog(container: OtherContainer, onLine: OnLine): OpenLog {
  let since = Date.now();
  return async (pid) => {
    const stream = await container.followOutput(since, onLine);
    const lost = new Error('Docker stopped sending it');
    return {
      name: "the container's output",
      read: () => (stream.readable || !isAlive(pid) ? Promise.resolve() : Promise.reject(lost)),
      close: () => {
        since = Date.now();
        stream.destroy();
      },
    };
  };
}
