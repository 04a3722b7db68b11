import type { Scope } from '../host/journal.ts';

/** Brokers run under uids of their own, so they get copies that anyone can read. */
export async function copyReadable(scope: Scope, sources: string[], to: string): Promise<void> {
  const options = ['--recursive', '--dereference', '--no-preserve=all', '--target-directory', to];
  await scope.run('cp', [...options, '--', ...sources]);
  await scope.run('chmod', ['-R', 'a+rX', to]);
}
