import type { ByteRange } from '../model/events.ts';
import type { DiskKind } from '../model/results.ts';

/** Ranges are bytes of the device, in whole blocks. With none, the whole device is affected. */
export type DiskFault =
  // Writing a bad block heals it, as a drive remaps a sector.
  | { kind: 'bad-blocks'; ranges: ByteRange[] }
  | { kind: 'write-error'; ranges?: ByteRange[] }
  | { kind: 'flush-error' }
  | { kind: 'dead' }
  | { kind: 'delay'; readMs: number; writeMs: number };

export interface DiskFaultHandle {
  heal(): Promise<void>;
}

/** A block device that fails on demand. Its scope removes it. */
export interface Disk {
  readonly kind: DiskKind;
  /** Such as `/dev/loop3`. */
  readonly device: string;
  /** The file under the loop device, which says whether the device is still ours. */
  readonly backingFile: string;
  /** `onHit` is called when the fault first meets a request, by disks that can tell. */
  inject(fault: DiskFault, onHit?: () => void): Promise<DiskFaultHandle>;
}
