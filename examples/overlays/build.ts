import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { runWithJdk } from '../../src/lab/driver.ts';
import { mavenJars } from '../../src/lab/maven.ts';
import { openSite, type Site, type SiteOptions } from '../../src/lab/site.ts';
import { UserError } from '../../src/model/errors.ts';
import { withCleanUp } from '../../src/model/wait.ts';
import { type Edit, overlays } from './edits.ts';

/** Makes a class folder in `out` for each overlay, from the release's sources jar and our edit. */
export async function buildOverlays(
  names: string[],
  out: string,
  options: SiteOptions = {},
): Promise<void> {
  const unknown = names.find((name) => !(name in overlays));
  if (unknown !== undefined) {
    throw new UserError(
      `There is no overlay "${unknown}".`,
      `Choose from: ${Object.keys(overlays).join(', ')}.`,
    );
  }
  const site = await openSite(options);
  await withCleanUp(
    () => compile(site, names, out),
    () => site.close(),
  );
}

async function compile(site: Site, names: string[], out: string): Promise<void> {
  const { version, mounts } = site.build;
  const artifact = `org.apache.kafka:kafka-clients:${version}:sources`;
  const jars = await mavenJars(site, `sources-${version}`, `the sources of Kafka ${version}`, [
    artifact,
  ]);
  const { folder } = site.scope.child();
  const unpack = ['mkdir sources && cd sources && jar xf /jars/*-sources.jar'];
  await runWithJdk(site, site.engine, folder, unpack, [{ target: '/jars', folder: jars }]);

  const sources = await readdir(join(folder, 'sources'), { recursive: true });
  for (const name of names) {
    const { className, from, to } = overlays[name] as Edit;
    const path = sources.find((file) => basename(file) === `${className}.java`) ?? '';
    const text = await readFile(join(folder, 'sources', path), 'utf8');
    if (!text.includes(from)) {
      throw new UserError(`${className} in Kafka ${version} has no "${from}".`, 'Adapt the edit.');
    }
    await mkdir(join(folder, name));
    await writeFile(join(folder, name, `${className}.java`), text.replace(from, to));
  }
  site.progress(`Compiling ${names.join(', ')}`);
  const script =
    'for name; do javac -proc:none --release 17 -cp "/kafka/*" -d "classes/$name" "$name"/*.java || exit; done';
  await runWithJdk(site, site.engine, folder, [script, ...names], mounts);
  await cp(join(folder, 'classes'), out, { recursive: true });
}
