import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { attempt } from '../host/command.ts';
import type { Engine } from '../host/engine.ts';
import { findImage, type ImageFacts, importImage, pullImage } from '../host/images.ts';
import type { Scope } from '../host/journal.ts';
import { findProgram } from '../host/programs.ts';
import { UserError } from '../model/errors.ts';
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
  const settings = (await scope.run('apt-config', ['dump', 'Acquire'])).split('\n');
  const tar = join(scope.folder, 'base.tar');
  const args = [
    // Its mounts vanish with the namespace if it is killed.
    ...['--mount', 'mmdebstrap', '--variant=apt', `--include=${jdk ?? 'default-jdk-headless'}`],
    ...settings.filter((line) => /proxy/i.test(line)).map((line) => `--aptopt=${line}`),
    '--customize-hook=rm -f "$1"/etc/apt/apt.conf.d/99mmdebstrap "$1"/etc/apt/sources.list',
    ...[suite, tar, ...(await aptSources(scope, suite))],
  ];
  const options = { tag: scope.commandTag, env: { TMPDIR: scope.folder }, signal: scope.signal };
  const { ok, complaint } = await attempt('unshare', args, options);
  if (!ok) {
    const fix = 'Check that "sudo apt-get update" works, and that /var/lib has 2 GB free.';
    throw new UserError(`Could not build the Java base image: ${complaint}`, fix);
  }
  await importImage(engine, tar, BUILT_IMAGE);
  await scope.close();
}

/** The distribution's own archives among the host's sources. With none, mmdebstrap picks. */
async function aptSources(scope: Scope, suite: string): Promise<string[]> {
  const format = '$(ORIGIN) deb $(REPO_URI) $(RELEASE) $(COMPONENT)';
  const lines = (await scope.run('apt-get', ['indextargets', '--format', format])).split('\n');
  const own = new RegExp(`^(?:Debian|Ubuntu) (deb \\S+ ${suite}(?:-updates|-security)? \\w+)$`);
  return [...new Set(lines.flatMap((line) => own.exec(line)?.[1] ?? []))];
}
