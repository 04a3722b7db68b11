import type { Socket } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { STATE_DIR } from '../host/machine.ts';
import { messageOf, UserError } from '../model/errors.ts';
import type { LabOperations } from './lab-handle.ts';

// A client sends one JSON request on the lab's socket and ends its side. The answer is JSON too.

export const DEFAULT_LAB = 'default';

/** Only root can enter it, which is what guards the sockets. */
export const LABS_DIR = join(STATE_DIR, 'labs');

export interface Request {
  operation: keyof LabOperations | 'info';
  args: unknown[];
}

export type Answer = { value?: unknown } | { error: string; fix: string };

export function labFolder(name: string): string {
  if (/^\w[\w.-]{0,39}$/.test(name)) return join(LABS_DIR, name);
  throw new UserError(
    `"${name}" cannot be a lab's name.`,
    'Use up to 40 letters, digits and dashes.',
  );
}

export function socketOf(name: string): string {
  return join(labFolder(name), 'socket');
}

export function failure(error: unknown): Answer {
  if (error instanceof UserError) return { error: error.message, fix: error.fix };
  return { error: (error as Error).stack ?? messageOf(error), fix: 'This is a bug in sendfault.' };
}

export function unwrap<T>(answer: Answer): T {
  if ('error' in answer) throw new UserError(answer.error, answer.fix);
  return answer.value as T;
}

/** Reads up to the peer's end, and leaves the socket open for an answer. */
export async function readJson<T>(socket: Socket): Promise<T> {
  return (await json(socket.iterator({ destroyOnReturn: false }))) as T;
}
