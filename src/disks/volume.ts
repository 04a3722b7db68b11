import { constants, mkdir, open, readFile, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Scope } from '../host/journal.ts';
import { unmount } from '../host/resources.ts';
import { codeOf, UserError } from '../model/errors.ts';
import type { ByteRange } from '../model/events.ts';
import type { DiskKind, FileSystem } from '../model/results.ts';
import { BLOCK_BYTES } from '../model/units.ts';
import { until } from '../model/wait.ts';
import type { Disk } from './disk.ts';
import { deviceRanges } from './extents.ts';
import { createDisk } from './kinds.ts';

export interface VolumeSpec {
  disk: DiskKind;
  fs: FileSystem;
  sizeBytes: number;
}

// The image starts as zeros, so nothing needs discarding or initialising. No blocks are kept for
// root, so that a full disk is full for everyone.
export const fileSystems: Record<FileSystem, { mkfs: string[]; mountOptions: string }> = {
  ext4: {
    mkfs: ['-q', '-b4096', '-m0', '-E', 'nodiscard,lazy_itable_init=1,lazy_journal_init=1'],
    mountOptions: 'noatime,noinit_itable,errors=remount-ro',
  },
  xfs: { mkfs: ['-q', '-K'], mountOptions: 'noatime' },
};

const RELEASE_TIMEOUT_MS = 60_000;

/** A mounted file system on a faultable disk. It turns places in files into places on the disk. */
export class Volume {
  readonly disk: Disk;
  readonly fs: FileSystem;
  readonly path: string;
  readonly mountOptions: string;
  /** As `stat` gives it for a file on this volume. */
  readonly deviceNumber: number;
  /** Set by a fault after which the file system stays down. */
  needsRemount = false;
  readonly #scope: Scope;

  private constructor(scope: Scope, disk: Disk, fs: FileSystem, deviceNumber: number) {
    this.#scope = scope;
    this.disk = disk;
    this.fs = fs;
    this.deviceNumber = deviceNumber;
    this.path = join(scope.folder, 'mounted');
    this.mountOptions = fileSystems[fs].mountOptions;
  }

  /** If the disk breaks by itself, `parent` is aborted. */
  static async create(parent: Scope, spec: VolumeSpec): Promise<Volume> {
    const scope = parent.child();
    const image = join(scope.folder, 'image');
    await writeFile(image, '');
    await truncate(image, spec.sizeBytes);
    const disk = await createDisk(spec.disk, scope, image, (error) => parent.abort(error));
    await scope.run(`mkfs.${spec.fs}`, [...fileSystems[spec.fs].mkfs, disk.device]);
    const volume = new Volume(scope, disk, spec.fs, (await stat(disk.device)).rdev);
    scope.add({ kind: 'mount', path: volume.path });
    await volume.#mount();
    return volume;
  }

  /** Writes the file out, and gives the parts of the device that hold these bytes of it. */
  async locate(file: string, range: ByteRange): Promise<ByteRange[]> {
    return deviceRanges(await this.#scope.run('filefrag', ['-s', '-v', '-b4096', file]), range);
  }

  /** Writes one file out, and drops it from the page cache. Mapped and in-flight pages stay. */
  async evict(file: string): Promise<void> {
    const handle = await open(file);
    // On a failing disk, what is clean can still be dropped.
    await handle.datasync().catch(() => undefined);
    await handle.close();
    await this.#scope.run('dd', [`if=${file}`, 'iflag=nocache', 'count=0', 'status=none']);
  }

  /**
   * Reads the blocks of a range one by one, and says whether all of them fail.
   *
   * The kernel fails a whole folio, which read-ahead can make 2 MiB. Reading with read-ahead off
   * leaves one small folio at each bad block, so that later readers fail on exactly those blocks.
   */
  async isUnreadable(file: string, { start, end }: ByteRange): Promise<boolean> {
    const path = `/sys/class/bdi/${formatDevice(this.deviceNumber)}/read_ahead_kb`;
    const kib = await readFile(path, 'utf8');
    const { backingFile } = this.disk;
    const restore = this.#scope.add({ kind: 'read-ahead', path, kib, backingFile });
    await writeFile(path, '0');
    // A descriptor keeps the read-ahead that was set when it was opened.
    const handle = await open(file).finally(restore);
    try {
      for (let position = start; position < end; position += BLOCK_BYTES) {
        const failure = await handle.read(Buffer.alloc(1), 0, 1, position).then(() => null, codeOf);
        if (failure !== 'EIO') return false;
      }
      return true;
    } finally {
      await handle.close();
    }
  }

  async sync(): Promise<void> {
    await this.#scope.run('sync', ['--file-system', this.path]);
  }

  /** Takes the file system down at once, as a power cut would. Unflushed pages never reach the disk. */
  async cutPower(): Promise<void> {
    await this.#scope.run('xfs_io', ['-x', '-c', 'shutdown', this.path]);
  }

  /** Mounts it afresh, which forgets the page cache and replays the journal. Nothing may be using it. */
  async remount(): Promise<void> {
    this.needsRemount = false;
    await unmount(this.path);
    // An exclusive open succeeds only when the container's own mount has gone too.
    const isFree = (): Promise<boolean> =>
      open(this.disk.device, constants.O_RDONLY | constants.O_EXCL).then(
        (handle) => handle.close().then(() => true),
        () => false,
      );
    if (!(await until(isFree, { timeoutMs: RELEASE_TIMEOUT_MS, signal: this.#scope.signal }))) {
      throw new UserError(`${this.disk.device} is still in use.`, 'End what has mounted it.');
    }
    await this.#mount();
  }

  async #mount(): Promise<void> {
    await mkdir(this.path);
    const options = ['-n', '-t', this.fs, '-o', this.mountOptions];
    await this.#scope.run('mount', [...options, this.disk.device, this.path]);
  }
}

function formatDevice(device: number): string {
  return `${(device >> 8) & 0xfff}:${(device & 0xff) | ((device >>> 12) & 0xfff00)}`;
}
