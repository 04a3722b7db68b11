import { BLOCK_BYTES, MiB } from '../model/units.ts';

// The part of the kernel's FUSE protocol (include/uapi/linux/fuse.h) that one file needs.

export const opcodes = {
  forget: 2,
  getattr: 3,
  setattr: 4,
  open: 14,
  read: 15,
  write: 16,
  statfs: 17,
  release: 18,
  fsync: 20,
  flush: 25,
  init: 26,
  interrupt: 36,
  batchForget: 42,
} as const;

export const MAX_TRANSFER_BYTES = MiB;
export const REQUEST_BUFFER_BYTES = MAX_TRANSFER_BYTES + BLOCK_BYTES;

const IN_HEADER_BYTES = 40;
export const WRITE_DATA_OFFSET = IN_HEADER_BYTES + 40;

export interface Request {
  opcode: number;
  unique: bigint;
  /** Of a read or a write. */
  offset: number;
  size: number;
}

export function decodeRequest(buffer: Buffer): Request {
  return {
    opcode: buffer.readUInt32LE(4),
    unique: buffer.readBigUInt64LE(8),
    offset: Number(buffer.readBigUInt64LE(IN_HEADER_BYTES + 8)),
    size: buffer.readUInt32LE(IN_HEADER_BYTES + 16),
  };
}

export function replyHeader(unique: bigint, errno: number, bodyBytes: number): Buffer {
  const header = Buffer.allocUnsafe(16);
  header.writeUInt32LE(16 + bodyBytes, 0);
  header.writeInt32LE(-errno, 4);
  header.writeBigUInt64LE(unique, 8);
  return header;
}

export function initReply(): Buffer {
  const [asyncRead, bigWrites, asyncDirectIo, maxPages] = [1 << 0, 1 << 5, 1 << 15, 1 << 22];
  const body = Buffer.alloc(64);
  body.writeUInt32LE(7, 0);
  body.writeUInt32LE(31, 4);
  body.writeUInt32LE(asyncRead | bigWrites | asyncDirectIo | maxPages, 12);
  // Enough requests in the background that delayed ones do not hold up the others.
  body.writeUInt16LE(256, 16);
  body.writeUInt16LE(192, 18);
  body.writeUInt32LE(MAX_TRANSFER_BYTES, 20);
  body.writeUInt16LE(MAX_TRANSFER_BYTES / BLOCK_BYTES, 28);
  return body;
}

export function attributesReply(sizeBytes: number): Buffer {
  const body = Buffer.alloc(104);
  body.writeBigUInt64LE(1n << 30n, 0); // seconds that the kernel may keep this answer
  body.writeBigUInt64LE(1n, 16); // inode
  body.writeBigUInt64LE(BigInt(sizeBytes), 24);
  body.writeUInt32LE(0o100600, 76);
  body.writeUInt32LE(1, 80); // links
  body.writeUInt32LE(BLOCK_BYTES, 96);
  return body;
}

/** Direct I/O: a page cached at this level would hide a fault. */
export function openReply(): Buffer {
  const body = Buffer.alloc(16);
  body.writeUInt32LE(1, 8);
  return body;
}

export function writeReply(size: number): Buffer {
  const body = Buffer.allocUnsafe(8).fill(0);
  body.writeUInt32LE(size, 0);
  return body;
}

export function statfsReply(): Buffer {
  return Buffer.alloc(80);
}
