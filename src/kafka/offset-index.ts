import type { ByteRange } from '../model/events.ts';

const ENTRY_BYTES = 8;

/**
 * Offsets that enclose the records in some bytes of a segment, from its `.index`. An entry pairs a
 * batch's position with its last offset, and not every batch has one.
 */
export function offsetsAround(
  index: Buffer,
  baseOffset: number,
  { start, end }: ByteRange,
): { first: number; last: number | null } {
  let [first, afterPrevious] = [baseOffset, baseOffset];
  for (let at = 0; at + ENTRY_BYTES <= index.length; at += ENTRY_BYTES) {
    const [offset, position] = [baseOffset + index.readUInt32BE(at), index.readUInt32BE(at + 4)];
    // The index of an active segment is padded with zeros.
    if (position === 0) break;
    if (position >= end) return { first, last: offset };
    if (position <= start) first = afterPrevious;
    afterPrevious = offset + 1;
  }
  return { first, last: null };
}
