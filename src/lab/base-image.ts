import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Engine } from '../host/engine.ts';
import { findImage, type ImageFacts, importImage, pullImage } from '../host/images.ts';
import type { Scope } from '../host/journal.ts';
import { findProgram } from '../host/programs.ts';
import { bootstrapRoot } from './image-bootstrap.ts';
import type { Downloader } from './maven.ts';

const BUILT_IMAGE = 'sendfault-base:1';

/** For hosts without Debian's tools. */
const PULLED_IMAGE = 'eclipse-temurin:21-jdk';

/** An image with a shell and a JDK. It is made from the host's own packages, with no registry. */
export async function baseImage(downloader: Downloader, engine: Engine): Promise<ImageFacts> {
  const { scope, cache, progress } = downloader;
  const buildable = findProgram('mmdebstrap') !== null;
  const name = buildable ? BUILT_IMAGE : PULLED_IMAGE;
  const make = async (): Promise<ImageFacts> => {
    const made = await findImage(engine, name);
    if (made) return made;
    progress(buildable ? 'Building the Java base image, once' : `Pulling ${name}`);
    if (buildable) await bootstrap(scope.child(), engine);
    else await pullImage(engine, name);
    return make();
  };
  return (await findImage(engine, name)) ?? cache.exclusive('image', make);
}

async function bootstrap(scope: Scope, engine: Engine): Promise<void> {
  const release = await readFile('/etc/os-release', 'utf8');
  const suite = /^(?:UBUNTU|VERSION)_CODENAME=(\w+)/m.exec(release)?.[1] ?? 'stable';
  const jdks = await scope.run('apt-cache', ['pkgnames', 'openjdk-']);
  const jdk = [17, 21, 25].map((n) => `openjdk-${n}-jdk-headless`).find((p) => jdks.includes(p));
  const packages = [jdk ?? 'default-jdk-headless'];
  const tar = join(scope.folder, 'base.tar');
  await bootstrapRoot(
    scope,
    { title: 'the Java base image', suite, variant: 'apt', packages },
    tar,
  );
  await importImage(engine, tar, BUILT_IMAGE);
  await scope.close();
}
