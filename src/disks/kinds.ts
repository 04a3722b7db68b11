import type { Scope } from '../host/journal.ts';
import type { DiskKind } from '../model/results.ts';
import type { Disk, DiskFault } from './disk.ts';
import { beyondDust, DustDisk } from './dust-disk.ts';
import { dustObstacle } from './dust-support.ts';
import { FuseDisk } from './fuse-disk.ts';

export type DiskChoice = DiskKind | 'auto';

/** The disk for `who`, which will inject `needs`. Only `auto` ever settles for another. */
export async function chooseDisk(
  wanted: DiskChoice,
  who: string,
  needs: readonly DiskFault['kind'][],
): Promise<DiskKind> {
  if (wanted === 'fuse') return 'fuse';
  const other = needs.find((kind) => kind !== 'bad-blocks');
  const obstacle = other === undefined ? await dustObstacle(true) : beyondDust(who, other);
  if (obstacle === null) return 'dust';
  if (wanted === 'auto') return 'fuse';
  throw obstacle;
}

/** Makes a disk of an image file. `onBroken` hears if it fails with no fault asking it to. */
export function createDisk(
  kind: DiskKind,
  scope: Scope,
  image: string,
  onBroken: (error: Error) => void,
): Promise<Disk> {
  return kind === 'dust' ? DustDisk.create(scope, image) : FuseDisk.create(scope, image, onBroken);
}
