import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { messageOf, UserError } from '../model/errors.ts';
import { formatBytes, MiB } from '../model/units.ts';

const MAX_BYTES = MiB;

/** Reads a settings file that the user named. `kind` says what it should be, for errors. */
export async function readUserFile(path: string, kind: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES })).catch((error: unknown) => {
    throw new UserError(`Cannot read the ${kind} ${path}: ${messageOf(error)}`, 'Check the path.');
  });
  if (bytes.length > MAX_BYTES) {
    const message = `The ${kind} ${path} is larger than the limit, ${formatBytes(MAX_BYTES)}.`;
    throw new UserError(message, 'Check that it is the right file.');
  }
  if (bytes.includes(0)) {
    throw new UserError(`The ${kind} ${path} is not UTF-8 text.`, 'Save it as UTF-8.');
  }
  return new TextDecoder().decode(bytes);
}
