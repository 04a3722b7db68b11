import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { unzipSync } from 'fflate';
import type { Scope } from '../host/journal.ts';
import { UserError } from '../model/errors.ts';
import { copyReadable } from './readable-copy.ts';

const FIX =
  'Give a jar, or the folder above the packages of classes compiled for this Kafka version.';

/** A mount for a container, with what it was made from. */
export interface Overlay {
  target: string;
  folder: string;
  given: string;
  /** Such as `org/apache/kafka/common/Node.class`. */
  classes: string[];
}

// The JVM passes over an overlay that it cannot use, and the run would then test nothing.
export async function prepareOverlays(scope: Scope, paths: readonly string[]): Promise<Overlay[]> {
  const overlays: Overlay[] = [];
  for (const [index, given] of paths.entries()) {
    const path = resolve(given);
    if (!existsSync(path)) throw new UserError(`The overlay ${given} does not exist.`, FIX);
    const isFolder = (await stat(path)).isDirectory();
    const entries = isFolder ? await readdir(path, { recursive: true }) : await jarEntries(path);
    const classes = entries.filter((name) => name.endsWith('.class'));
    if (classes.length === 0)
      throw new UserError(`The overlay ${given} holds no compiled class.`, FIX);
    const { folder } = scope.child();
    await copyReadable(scope, [path], folder);
    const target = `/overlay/${index}${isFolder ? '' : '.jar'}`;
    overlays.push({ target, folder: join(folder, basename(path)), given, classes });
  }
  return overlays;
}

/** Refuses an overlay whose classes are all new: nothing would ever load them. */
export async function requireReplacement(overlays: Overlay[], jars: string[]): Promise<void> {
  if (overlays.length === 0) return;
  const own = new Set((await Promise.all(jars.map(jarEntries))).flat());
  const idle = overlays.find(({ classes }) => !classes.some((name) => own.has(name)));
  if (!idle) return;
  const message = `The overlay ${idle.given} replaces no class: this Kafka has no ${idle.classes[0]}.`;
  throw new UserError(message, FIX);
}

/** The names in a jar's central directory. A file that is cut short, or no jar, has none. */
async function jarEntries(path: string): Promise<string[]> {
  const names: string[] = [];
  const filter = ({ name }: { name: string }): boolean => {
    names.push(name);
    return false;
  };
  try {
    unzipSync(await readFile(path), { filter });
  } catch {
    return [];
  }
  return names;
}
