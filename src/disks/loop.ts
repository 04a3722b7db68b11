import type { Scope } from '../host/journal.ts';

/** Gives the path of a new loop device. Direct I/O keeps a second page cache out of the way. */
export async function attachLoop(scope: Scope, backingFile: string): Promise<string> {
  scope.add({ kind: 'loop', backingFile });
  const options = ['--find', '--show', '--direct-io=on', '--sector-size=4096'];
  return (await scope.run('losetup', [...options, backingFile])).trim();
}
