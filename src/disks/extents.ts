import type { ByteRange } from '../model/events.ts';
import { BLOCK_BYTES } from '../model/units.ts';

/** Where bytes of a file lie on its device, from the output of `filefrag -v -b4096`. */
export function deviceRanges(filefrag: string, wanted: ByteRange): ByteRange[] {
  const ranges: ByteRange[] = [];
  for (const row of filefrag.matchAll(/^ *\d+: *(\d+)\.\. *(\d+): *(\d+)\.\..*$/gm)) {
    // Such an extent reads as zeros without asking the disk.
    if (/unwritten|delalloc|unknown_loc/.test(row[0])) continue;
    const [first = 0, last = 0, physical = 0] = row.slice(1).map((n) => Number(n) * BLOCK_BYTES);
    const start = Math.max(wanted.start, first);
    const end = Math.min(wanted.end, last + BLOCK_BYTES);
    if (start < end) ranges.push({ start: physical + start - first, end: physical + end - first });
  }
  return ranges;
}
