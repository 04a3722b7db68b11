import { existsSync } from 'node:fs';
import { mkdir, readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { attempt } from '../host/command.ts';
import type { Mount } from '../host/container.ts';
import type { Scope } from '../host/journal.ts';
import { UserError } from '../model/errors.ts';
import type { KafkaInfo } from '../model/results.ts';
import { compareVersions } from '../model/versions.ts';
import { type Downloader, releaseJars } from './maven.ts';
import { prepareOverlays, requireReplacement } from './overlays.ts';
import { copyReadable } from './readable-copy.ts';

export const DEFAULT_KAFKA = '4.3.1';

/** Kafka's classes, ready to be put in a container. */
export interface Build extends KafkaInfo {
  /** Paths inside the container. */
  classPath: string[];
  mounts: Mount[];
  /** The id of the image that holds the jars and their Java, if the build is an image. */
  image?: string;
}

const BROKER_JAR = /^kafka_2\.1\d-(\d.*)\.jar$/;
const NOT_RUNTIME_JAR = /-(test|sources|javadoc|scaladoc|test-fixtures)\.jar$/;
const KINDS_FIX =
  'Give --kafka a version such as 4.3.1, a Kafka .tgz, a folder with its jars, or image:REF.';

/** `kafka` is a version, an archive or a folder. Overlays go first on the class path. */
export async function prepareBuild(
  downloader: Downloader,
  kafka: string,
  overlays: readonly string[],
): Promise<Build> {
  const { scope } = downloader;
  const isVersion = /^\d+\.\d+(\.\d+)?(-[\w.]+)?$/.test(kafka);
  const overlaid = await prepareOverlays(scope, overlays);
  const folder = isVersion
    ? await releaseJars(downloader, supported(/^\d+\.\d+$/.test(kafka) ? `${kafka}.0` : kafka))
    : await collectJars(scope, kafka);
  const jars = (await readdir(folder)).filter((name) => name.endsWith('.jar')).sort();
  const version = brokerVersion(kafka, jars);
  await requireReplacement(
    overlaid,
    jars.map((jar) => join(folder, jar)),
  );
  return {
    version,
    stock: isVersion && overlays.length === 0,
    classPath: [...overlaid.map(({ target }) => target), ...jars.map((jar) => `/kafka/${jar}`)],
    mounts: [{ target: '/kafka', folder }, ...overlaid],
  };
}

/** The Kafka version that these jars are of. `source` names where they are, for errors. */
export function brokerVersion(source: string, jars: string[]): string {
  const version = jars.map((name) => BROKER_JAR.exec(name)?.[1]).find(Boolean);
  if (version !== undefined) return supported(version);
  throw new UserError(`${source} holds no Kafka broker: there is no kafka_2.13 jar.`, KINDS_FIX);
}

export function isRuntimeJar(name: string): boolean {
  return name.endsWith('.jar') && !NOT_RUNTIME_JAR.test(name);
}

function supported(version: string): string {
  if (compareVersions(version, '3.9') >= 0) return version;
  throw new UserError(`Kafka ${version} is too old.`, 'Use 3.9 or later, such as --kafka 3.9.2.');
}

async function collectJars(scope: Scope, given: string): Promise<string> {
  const path = resolve(given);
  if (!existsSync(path))
    throw new UserError(`${given} is neither a version nor a file.`, KINDS_FIX);
  const root = (await stat(path)).isDirectory() ? path : await unpack(scope, path);
  const jars = new Map<string, string>();
  for (const folder of await jarFolders(root)) {
    for (const name of await readdir(folder)) {
      if (isRuntimeJar(name)) jars.set(name, join(folder, name));
    }
  }
  const { folder } = scope.child();
  if (jars.size > 0) await copyReadable(scope, [...jars.values()], folder);
  return folder;
}

/** Knows a release, Confluent's layout, a source tree after `gradlew jar`, and a plain folder. */
async function jarFolders(root: string): Promise<string[]> {
  const built = join(root, 'core/build');
  if (existsSync(built)) {
    const libraries = (await readdir(built)).filter((name) => name.startsWith('dependant-libs'));
    const own = [join(built, 'libs'), join(root, 'clients/build/libs')];
    return [...libraries.map((name) => join(built, name)), ...own].filter(existsSync);
  }
  const inside = ['libs', 'share/java/kafka'].map((name) => join(root, name)).find(existsSync);
  return [inside ?? root];
}

async function unpack(scope: Scope, archive: string): Promise<string> {
  const folder = join(scope.child().folder, 'unpacked');
  await mkdir(folder);
  const args = ['--extract', '--no-same-owner', '--force-local', '--file', archive, '-C', folder];
  const { ok, complaint } = await attempt('tar', args, { tag: scope.commandTag });
  if (!ok) {
    throw new UserError(
      `Could not unpack ${archive}: ${complaint.split('\n')[0]}`,
      'Download it again. It must be a binary release, such as kafka_2.13-4.3.1.tgz.',
    );
  }
  const [top, ...others] = await readdir(folder, { withFileTypes: true });
  return top?.isDirectory() && others.length === 0 ? join(folder, top.name) : folder;
}
