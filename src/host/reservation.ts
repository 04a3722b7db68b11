import { mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { codeOf, UserError } from '../model/errors.ts';
import type { Scope } from './journal.ts';
import { STATE_DIR } from './machine.ts';

const SLOTS_DIR = join(STATE_DIR, 'slots');
const SLOTS = 250;
const UIDS_PER_SLOT = 100;

/** Above the ranges that login accounts, subordinate ids and systemd's containers use. */
const FIRST_UID = 1_900_000_000;

/** Loopback addresses and uids that no other run has. Both are numbered by node, from 1. */
export interface Reservation {
  /** Belongs to the probes' self-test. Node N runs as `firstUid + N`. */
  firstUid: number;
  lastUid: number;
  address(node: number): string;
}

export function reserve(scope: Scope): Reservation {
  mkdirSync(SLOTS_DIR, { recursive: true, mode: 0o700 });
  scope.add({ kind: 'reservation', folder: SLOTS_DIR, holder: scope.name });
  for (let slot = 1; slot <= SLOTS; slot++) {
    try {
      // Making a link is atomic, and unlike a lock it lasts until a dead run has been cleaned up.
      symlinkSync(scope.name, join(SLOTS_DIR, String(slot)));
    } catch (error) {
      if (codeOf(error) === 'EEXIST') continue;
      throw error;
    }
    const firstUid = FIRST_UID + slot * UIDS_PER_SLOT;
    const address = (node: number): string => `127.83.${slot}.${node}`;
    return { firstUid, lastUid: firstUid + UIDS_PER_SLOT - 1, address };
  }
  throw new UserError(`${SLOTS} labs are running.`, 'End some, or run: sudo sendfault clean');
}

/** The first of `count` ports in a row. Only a server on every address can be in the way. */
export async function findFreePorts(address: string, count: number): Promise<number> {
  const isFree = (port: number): Promise<boolean> =>
    new Promise((resolve) => {
      const server = createServer().on('error', () => resolve(false));
      server.listen(port, address, () => server.close(() => resolve(true)));
    });
  for (let first = 19_092; first < 30_000; first += 100) {
    const ports = Array.from({ length: count }, (_, index) => first + index);
    if ((await Promise.all(ports.map(isFree))).every(Boolean)) return first;
  }
  throw new UserError(
    `No port is free on ${address}.`,
    'Check that loopback is up: ip addr show lo',
  );
}
