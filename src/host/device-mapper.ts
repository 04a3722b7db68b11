import { rm } from 'node:fs/promises';
import { UserError } from '../model/errors.ts';
import { until } from '../model/wait.ts';
import { attempt } from './command.ts';
import type { Scope } from './journal.ts';

/** dmsetup then makes and removes device nodes itself, and never waits for a udev that is absent. */
const WITHOUT_UDEV = { DM_DISABLE_UDEV: '1' };

/** Gives the new device by the name that the kernel uses in sysfs, such as `/dev/dm-3`. */
export async function createTable(scope: Scope, name: string, table: string): Promise<string> {
  const dmsetup = (...args: string[]): Promise<string> =>
    scope.run('dmsetup', args, { env: WITHOUT_UDEV });
  scope.add({ kind: 'dm-table', name });
  await dmsetup('create', name, '--table', table);
  return `/dev/${await dmsetup('info', '--columns', '--noheadings', '-o', 'blkdevname', name)}`;
}

/** Waits while the table is busy: a container's mount, or udev's probe, lets go a little late. */
export async function removeTable(name: string, timeoutMs: number): Promise<void> {
  let complaint = '';
  const remove = async (): Promise<boolean> => {
    const outcome = await attempt('dmsetup', ['remove', name], { env: WITHOUT_UDEV });
    complaint = outcome.complaint;
    return outcome.ok || complaint.includes('No such device');
  };
  if (!(await until(remove, { timeoutMs, intervalMs: 50 }))) {
    throw new UserError(
      `Could not remove the device-mapper table ${name}: ${complaint}`,
      'End what uses it, then run: sudo sendfault clean',
    );
  }
  // A dmsetup that was killed half-way leaves the node behind.
  await rm(`/dev/mapper/${name}`, { force: true });
}
