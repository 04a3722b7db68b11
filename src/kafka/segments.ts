import { open, readdir } from 'node:fs/promises';
import { BATCH_HEADER_BYTES, type BatchHeader, readHeader } from './batch.ts';

/** The files in a partition's folder that have this extension, oldest first. */
export async function listFiles(folder: string, extension: string): Promise<string[]> {
  const pattern = new RegExp(`^\\d{20}\\.${extension}$`);
  return (await readdir(folder)).filter((name) => pattern.test(name)).sort();
}

export function baseOffsetOf(file: string): number {
  return parseInt(file, 10);
}

export interface StoredBatch extends BatchHeader {
  position: number;
}

/** The batches of a segment file, up to the first that is incomplete. */
export async function* storedBatches(segment: string): AsyncGenerator<StoredBatch> {
  const handle = await open(segment);
  try {
    const buffer = Buffer.alloc(BATCH_HEADER_BYTES);
    for (let position = 0; ;) {
      const { bytesRead } = await handle.read(buffer, 0, buffer.length, position);
      const header = bytesRead === buffer.length ? readHeader(buffer, 0) : null;
      if (!header) return;
      yield { ...header, position };
      position += header.bytes;
    }
  } finally {
    await handle.close();
  }
}
