import { copyFile, mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Scope } from '../../src/host/journal.ts';
import type { GuestKernel } from './kernel.ts';

/** Enough to reach the host's files. The guest loads the rest from there. */
const BOOT_MODULES = ['virtio_pci', '9pnet_virtio', '9p', 'overlay'];

export async function makeInitramfs(scope: Scope, kernel: GuestKernel): Promise<string> {
  const content = join(scope.folder, 'initramfs');
  await mkdir(join(content, 'modules'), { recursive: true });
  await copyFile(kernel.busybox, join(content, 'busybox'));
  await copyFile(join(import.meta.dirname, 'init.sh'), join(content, 'init'));

  const where = ['--dirname', kernel.root, '--set-version', kernel.release];
  const plan = await scope.run('modprobe', [...where, '--show-depends', '--all', ...BOOT_MODULES]);
  // The numbers keep each module after those that it needs.
  for (const [index, path] of [...new Set(plan.match(/(?<=^insmod )\S+/gm))].entries()) {
    await copyFile(path, join(content, 'modules', `${100 + index}-${basename(path)}`));
  }
  await writeFile(join(content, 'module-folder'), join(kernel.root, 'lib/modules'));

  const archive = join(scope.folder, 'initramfs.cpio');
  const input = (await readdir(content, { recursive: true })).sort().join('\n');
  await scope.run('cpio', ['--create', '--format=newc', '-O', archive], { cwd: content, input });
  return archive;
}
