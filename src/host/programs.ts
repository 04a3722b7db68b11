import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The path of a program that a child process would find by this name, or null. */
export function findProgram(name: string): string | null {
  const folders = name.includes('/') ? [''] : (process.env.PATH ?? '').split(':').filter(Boolean);
  return folders.map((folder) => join(folder, name)).find(existsSync) ?? null;
}
