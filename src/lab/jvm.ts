import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Mount } from '../host/container.ts';
import type { Engine } from '../host/engine.ts';
import { readProc } from '../host/processes.ts';
import { UserError } from '../model/errors.ts';
import { baseImage } from './base-image.ts';
import type { Downloader } from './maven.ts';

const INSTALLED_JDKS = '/usr/lib/jvm';

/** A Java runtime in an image. */
export interface Jvm {
  image: string;
  /** Inside the container. */
  java: string;
  mounts: Mount[];
  /** Changes whenever the runtime does. */
  fingerprint: string;
}

export function fingerprint(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
}

/** `java` is a JDK's folder, or the major version of an installed one. Without it, the image's own. */
export async function prepareJvm(
  downloader: Downloader,
  engine: Engine,
  java: string | undefined,
  usersImage?: string,
): Promise<Jvm> {
  if (usersImage !== undefined && java !== undefined) {
    throw new UserError('An image brings its own Java.', 'Leave out --java, or the image.');
  }
  const home = java === undefined ? undefined : findHome(java);
  const id = usersImage ?? (await baseImage(downloader, engine)).id;
  if (home === undefined) return { image: id, java: 'java', mounts: [], fingerprint: id };

  const own = fingerprint(home, statSync(join(home, 'lib/modules')).mtimeMs);
  // Distributions link a JDK's settings into /etc, where a container could not follow.
  const folder = await downloader.cache.get(`java-${own}`, (to) =>
    cp(home, to, {
      recursive: true,
      dereference: true,
      filter: (path) => existsSync(path) && !/\/(jmods|src\.zip)$/.test(path),
    }),
  );
  const mounts = [{ target: '/java', folder }];
  return { image: id, java: '/java/bin/java', mounts, fingerprint: id + own };
}

function versionAt(home: string): string | undefined {
  const release = join(home, 'release');
  if (!existsSync(release) || !existsSync(join(home, 'lib/modules'))) return undefined;
  return /^JAVA_VERSION="(.+)"/m.exec(readFileSync(release, 'utf8'))?.[1];
}

function majorVersion(home: string): string | undefined {
  return versionAt(home)?.split('.')[0];
}

/** Of a running JVM, whichever image or folder it came from. */
export function javaVersionOf(pid: number): string {
  const home = / (\/.*)\/bin\/java$/m.exec(readProc(pid, 'maps'))?.[1];
  return versionAt(`/proc/${pid}/root${home}`) ?? 'unknown';
}

function findHome(java: string): string {
  const installed = (existsSync(INSTALLED_JDKS) ? readdirSync(INSTALLED_JDKS) : []).map((name) =>
    join(INSTALLED_JDKS, name),
  );
  const home = /^\d+$/.test(java)
    ? installed.find((folder) => majorVersion(folder) === java)
    : [resolve(java.replace(/\/bin\/java$/, ''))].find(majorVersion);
  if (home !== undefined) return realpathSync(home);
  const versions = [...new Set(installed.flatMap((folder) => majorVersion(folder) ?? []))];
  throw new UserError(
    `There is no JDK "${java}". Installed in ${INSTALLED_JDKS}: ${versions.join(', ') || 'none'}.`,
    "Give --java one of those versions, or a JDK's folder.",
  );
}
