import { readdirSync, readFileSync, statSync } from 'node:fs';
import { UserError } from '../model/errors.ts';
import { until } from '../model/wait.ts';
import { TAG_VARIABLE } from './command.ts';

/** Reads a file under /proc/PID, or gives '' if the process has gone. */
export function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/** The fields of /proc/PID/stat from the state on: field N of proc(5) is at index N - 3. */
export function statFields(pid: number): string[] {
  const stat = readProc(pid, 'stat');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

export function isAlive(pid: number): boolean {
  const fields = statFields(pid);
  // A main thread is a zombie while the other threads are still letting go of their files.
  return fields[0] !== '' && (fields[0] !== 'Z' || Number(fields[17]) > 1);
}

/** A thread that is inside a system call stops only when that returns. */
export function allThreadsStopped(pid: number): boolean {
  const threads = isAlive(pid) ? readdirSync(`/proc/${pid}/task`).map(Number) : [];
  return threads.length > 0 && threads.every((tid) => ['T', ''].includes(statFields(tid)[0] ?? ''));
}

export function processesOf(uid: number): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid === uid);
}

/** Only root's processes count: another user could put any tag in an environment. */
export function taggedProcesses(tag: string): number[] {
  const marker = `\0${TAG_VARIABLE}=${tag}\0`;
  return processesOf(0).filter(
    (pid) => pid !== process.pid && `\0${readProc(pid, 'environ')}`.includes(marker),
  );
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended by itself.
  }
}

/** Kills the processes with this tag, and any that they start meanwhile, and waits for their end. */
export async function killTagged(tag: string): Promise<void> {
  const doomed = new Set<number>();
  const ended = await until(
    () => {
      for (const pid of taggedProcesses(tag)) {
        signalProcess(pid, 'SIGKILL');
        doomed.add(pid);
      }
      return ![...doomed].some(isAlive);
    },
    { timeoutMs: 60_000 },
  );
  if (!ended) {
    const pids = [...doomed].filter(isAlive).join(', ');
    throw new UserError(`Process ${pids} survived SIGKILL.`, 'Look for hung I/O in dmesg.');
  }
}
