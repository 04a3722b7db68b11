import { copyFile, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { attempt } from '../../src/host/command.ts';
import type { Scope } from '../../src/host/journal.ts';
import type { Downloader } from '../../src/lab/maven.ts';

/** Debian's kernel with dm-dust added, and a static busybox to boot it with. */
export interface GuestKernel {
  release: string;
  image: string;
  busybox: string;
  /** Holds lib/modules, as modprobe's --dirname wants it. */
  root: string;
}

/** The guest has no other hardware. */
const KEPT_DRIVERS = ['block', 'md', 'virtio', 'dax'];

export async function guestKernel({ scope, cache, progress }: Downloader): Promise<GuestKernel> {
  const root = await cache.get('guest-kernel', async (folder) => {
    progress("Adding dm-dust to Debian's kernel, once");
    const work = scope.child();
    await assemble(work, await unpackPackages(work), folder);
    await work.close();
  });
  const [release = ''] = await readdir(join(root, 'lib/modules'));
  return { release, root, image: join(root, 'vmlinuz'), busybox: join(root, 'busybox') };
}

/** Unpacks the packages, and installs none: the host keeps its own kernel. */
async function unpackPackages(scope: Scope): Promise<string> {
  const { folder, signal } = scope;
  const dependencies = async (names: string[]): Promise<string[]> => {
    const listing = await scope.run('apt-cache', ['depends', '--important', ...names]);
    return listing.match(/(?<=Depends: )linux-(image|headers|kbuild|source)\S+/g) ?? [];
  };
  // The archive drops a kernel soon after the next. One unreachable source need not stop us.
  await attempt('apt-get', ['update'], { tag: scope.commandTag, signal });
  const arch = await scope.run('dpkg', ['--print-architecture']);
  const direct = await dependencies([
    `linux-image-${arch}`,
    `linux-headers-${arch}`,
    'linux-source',
  ]);
  const packages = new Set([...direct, ...(await dependencies(direct)), 'busybox-static']);
  await scope.run('apt-get', ['download', ...packages], { cwd: folder, signal });
  const root = join(folder, 'root');
  for (const name of (await readdir(folder)).filter((file) => file.endsWith('.deb'))) {
    await scope.run('dpkg', ['--extract', join(folder, name), root], { signal });
  }
  return root;
}

async function assemble(scope: Scope, unpacked: string, to: string): Promise<void> {
  const locate = async (...tests: string[]): Promise<string> =>
    scope.run('find', [unpacked, ...tests, '-print', '-quit']);
  const image = await locate('-name', 'vmlinuz-*');
  const release = image.slice(image.lastIndexOf('vmlinuz-') + 'vmlinuz-'.length);
  const dust = await buildDust(scope, join(unpacked, 'usr/src'), release);
  await copyFile(image, join(to, 'vmlinuz'));
  await copyFile(await locate('-path', '*/bin/busybox'), join(to, 'busybox'));

  const modules = await locate('-path', `*/lib/modules/${release}`);
  const drivers = join(modules, 'kernel/drivers');
  for (const name of await readdir(drivers)) {
    if (!KEPT_DRIVERS.includes(name)) await rm(join(drivers, name), { recursive: true });
  }
  await rename(dust, join(drivers, 'md/dm-dust.ko'));
  await mkdir(join(to, 'lib/modules'), { recursive: true });
  await scope.run('mv', [modules, join(to, 'lib/modules')]);
  await scope.run('depmod', ['--basedir', to, release]);
}

async function buildDust(scope: Scope, sources: string, release: string): Promise<string> {
  const { folder, signal } = scope.child();
  const names = await readdir(sources);
  const named = (pattern: RegExp): string =>
    join(sources, names.find((name) => pattern.test(name)) ?? '');
  const member = ['--occurrence', '--strip-components=3', '--wildcards', '*/drivers/md/dm-dust.c'];
  const archive = named(/^linux-source-.*\.tar/);
  await scope.run('tar', ['--extract', '--file', archive, ...member], { cwd: folder, signal });
  await writeFile(join(folder, 'Kbuild'), 'obj-m := dm-dust.o\n');
  // The headers' own Makefile looks for the common one under /usr/src.
  const makefile = join(named(/-common$/), 'Makefile');
  const headers = join(sources, `linux-headers-${release}`);
  await scope.run('make', ['-C', headers, '-f', makefile, `M=${folder}`, 'modules'], { signal });
  return join(folder, 'dm-dust.ko');
}
