import { createCipheriv, createHash } from 'node:crypto';

/** Printable noise that depends only on the seed. */
export function makeFiller(seed: number, bytes: number): Buffer {
  const key = createHash('sha256').update(String(seed)).digest();
  const stream = createCipheriv('aes-256-ctr', key, Buffer.alloc(16));
  const noise = stream.update(Buffer.alloc(Math.ceil(bytes * 0.75)));
  return Buffer.from(noise.toString('base64url'), 'latin1');
}
