import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';
import { Triage } from '../logs/triage.ts';
import { codeOf, messageOf, UserError } from '../model/errors.ts';
import type { LogReport } from '../model/log-report.ts';
import { KiB } from '../model/units.ts';

/** A path, or a stream of UTF-8 bytes with a name to report it under. */
export type LogInput = string | { name: string; stream: AsyncIterable<Buffer> };

/** V8 allocates a string of up to 128 KiB in its young generation, where it dies cheaply. */
const BLOCK = 120 * KiB;
/** Each read is a trip to the thread pool, so it fetches several blocks. */
const READ = 8 * BLOCK;

/** Finds storage faults in broker logs. A path that ends in `.gz` is unpacked. */
export async function scanLogs(inputs: readonly LogInput[]): Promise<LogReport> {
  const triage = new Triage();
  for (const input of inputs) {
    const name = typeof input === 'string' ? input : input.name;
    const stream = typeof input === 'string' ? openLog(input) : input.stream;
    if (!(await triage.read(name, textOf(name, stream)))) {
      throw new UserError(
        `${name} is empty or has no Kafka log record.`,
        "Give a broker's server.log or its container's output, as UTF-8 text or a .gz file.",
      );
    }
  }
  return triage.report();
}

function openLog(path: string): AsyncIterable<Buffer> {
  if (!/\.gz$/i.test(path)) return readInPlace(path);
  // An error in either stream reaches whoever reads the last one.
  return pipeline(createReadStream(path), createGunzip({ chunkSize: BLOCK }), () => {});
}

/** Fills one buffer while the other is scanned. A stream would leave 60 MB of dead buffers. */
async function* readInPlace(path: string): AsyncGenerator<Buffer> {
  const file = await open(path);
  try {
    let spare = Buffer.allocUnsafe(READ);
    let next = file.read(Buffer.allocUnsafe(READ));
    for (let read; (read = await next).bytesRead > 0; spare = read.buffer) {
      next = file.read(spare);
      yield read.buffer.subarray(0, read.bytesRead);
    }
  } finally {
    await file.close();
  }
}

async function* textOf(name: string, stream: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new StringDecoder('utf8');
  try {
    for await (const bytes of stream) {
      for (let at = 0; at < bytes.length; at += BLOCK) {
        yield decoder.write(bytes.subarray(at, at + BLOCK));
      }
    }
  } catch (error) {
    throw new UserError(`Cannot read ${name}: ${messageOf(error)}`, fixFor(error), {
      cause: error,
    });
  }
}

function fixFor(error: unknown): string {
  const code = codeOf(error);
  if (code === 'EISDIR') return 'Name the log files in that folder, such as server.log*.';
  if (code?.startsWith('Z_')) {
    return 'It is not a whole gzip file. Copy it again, or pipe what zcat can read of it to "sendfault logs".';
  }
  return 'Check the path, and that you may read the file.';
}
