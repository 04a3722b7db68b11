import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Mount, runContainer } from '../host/container.ts';
import type { Engine } from '../host/engine.ts';
import { packageFile } from '../host/machine.ts';
import { UserError } from '../model/errors.ts';
import { baseImage } from './base-image.ts';
import { fingerprint } from './jvm.ts';
import type { Downloader } from './maven.ts';
import { copyReadable } from './readable-copy.ts';

export const DRIVER_JAR = '/driver/driver.jar';

/** Runs a shell script with the base image's JDK, in a folder that it sees as /work. */
export async function runWithJdk(
  downloader: Downloader,
  engine: Engine,
  folder: string,
  command: string[],
  mounts: Mount[] = [],
): Promise<void> {
  const scope = downloader.scope.child();
  const [script = '', ...args] = command;
  const { exitCode, stderr } = await runContainer(scope, engine, {
    name: 'jdk',
    image: (await baseImage(downloader, engine)).id,
    uid: 0,
    mounts: [...mounts, { target: '/work', folder, writable: true }],
    command: ['sh', '-c', `cd /work && ${script}`, 'sh', ...args],
  });
  await scope.close();
  if (exitCode !== 0) throw new UserError(`The JDK failed: ${stderr.trim()}`, 'See its message.');
}

/** Our few Java classes, compiled once. They run on any JVM from 11 on. */
export async function driverMount(downloader: Downloader, engine: Engine): Promise<Mount> {
  const sources = packageFile('driver', 'sendfault');
  const names = (await readdir(sources)).sort();
  const texts = await Promise.all(names.map((name) => readFile(join(sources, name), 'utf8')));
  const folder = await downloader.cache.get(`driver-${fingerprint(texts)}`, async (work) => {
    downloader.progress('Compiling the Java driver, once');
    await copyReadable(downloader.scope, [sources, packageFile('driver', 'manifest.txt')], work);
    await runWithJdk(downloader, engine, work, [
      'javac --release 11 sendfault/*.java && jar cfm driver.jar manifest.txt sendfault/*.class',
    ]);
  });
  return { target: '/driver', folder };
}
