import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ImageFacts } from '../host/images.ts';
import { UserError } from '../model/errors.ts';
import { type Downloader, releaseJars } from './maven.ts';

export interface ImageJar {
  name: string;
  sha256: string;
  hasBrokerClasses: boolean;
}

/**
 * Whether an image's broker is an Apache release, to which the known defects apply. A tag proves
 * nothing: either the image came from Apache's repository, or its jars are those of the release.
 */
export async function holdsRelease(
  downloader: Downloader,
  { digests }: ImageFacts,
  version: string,
  jars: ImageJar[],
): Promise<boolean> {
  if (digests.some((digest) => digest.startsWith('apache/kafka@'))) return true;
  if (!/^[\d.]+$/.test(version)) return false;
  let folder: string;
  try {
    folder = await releaseJars(downloader, version);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    downloader.progress(`The image counts as your own build. ${error.message}`);
    return false;
  }
  const released = await readdir(folder);
  for (const { name, sha256, hasBrokerClasses } of jars) {
    if (!released.includes(name)) {
      // Plug-ins and tools may be added, but nothing that could take the place of a broker's class.
      if (hasBrokerClasses) return false;
    } else if (name.startsWith('kafka')) {
      const original = createHash('sha256').update(await readFile(join(folder, name)));
      if (original.digest('hex') !== sha256) return false;
    }
  }
  return true;
}
