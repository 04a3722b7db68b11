import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { launch } from '../../src/host/command.ts';
import type { Scope } from '../../src/host/journal.ts';
import { UserError } from '../../src/model/errors.ts';
import { makeInitramfs } from './initramfs.ts';
import type { GuestKernel } from './kernel.ts';
import { emulator } from './programs.ts';

const TIME_LIMIT_MS = 30 * 60_000;

/** A kernel that is stuck for two minutes prints its stack and ends QEMU. */
const KERNEL_OPTIONS = 'loglevel=1 mitigations=off watchdog_thresh=60 softlockup_panic=1 panic=-1';

export interface Guest {
  kernel: GuestKernel;
  /** The guest's writes to it are thrown away. */
  disk: string;
  /** The only folder of the host that the guest can change. It sees it as /exchange. */
  exchange: string;
}

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Boots a guest that has no network, runs one command in it as root, and gives its exit code. */
export async function runInGuest(scope: Scope, guest: Guest, command: string[]): Promise<number> {
  const { kernel, disk, exchange } = guest;
  await writeFile(join(exchange, 'job.sh'), `exec ${command.map(quote).join(' ')}\n`);
  // QEMU's options take a comma doubled.
  const escape = (path: string): string => path.replaceAll(',', ',,');
  const share = (tag: string, path: string): string =>
    `local,mount_tag=${tag},path=${escape(path)},security_model=none,multidevs=remap`;
  const args = [
    // With a thread for each of two CPUs, the guest can hang when its kernel detaches a probe.
    ...[...emulator.options, '-accel', 'tcg', '-smp', '1', '-m', '4G'],
    ...['-nodefaults', '-nic', 'none', '-display', 'none', '-serial', 'stdio', '-no-reboot'],
    ...['-kernel', kernel.image, '-initrd', await makeInitramfs(scope, kernel)],
    ...['-append', `console=${emulator.console} ${KERNEL_OPTIONS}`],
    ...['-virtfs', `${share('host', '/')},readonly=on`, '-virtfs', share('exchange', exchange)],
    ...['-drive', `file=${escape(disk)},format=raw,if=virtio,snapshot=on`],
  ];
  const tag = `${scope.name}/guest`;
  scope.add({ kind: 'process', tag });
  const qemu = launch(emulator.program, args, tag, ['ignore', 'pipe', 'inherit']);
  qemu.stdout?.pipe(process.stdout);
  const limit = setTimeout(() => qemu.kill('SIGKILL'), TIME_LIMIT_MS);
  await once(qemu, 'close', { signal: scope.signal }).finally(() => clearTimeout(limit));
  const status = join(exchange, 'status');
  if (existsSync(status)) return Number(await readFile(status, 'utf8'));
  throw new UserError(
    `The guest crashed, or was still at work after ${TIME_LIMIT_MS / 60_000} minutes.`,
    'Its console is above.',
  );
}
