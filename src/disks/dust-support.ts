import { existsSync } from 'node:fs';
import { attempt } from '../host/command.ts';
import { findProgram } from '../host/programs.ts';
import { UserError } from '../model/errors.ts';

const SHIPPED_BY =
  'Use --disk fuse, or a kernel that ships it: Fedora, Arch, openSUSE, Amazon Linux or Oracle UEK.' +
  ' Debian, Ubuntu and RHEL leave it out.';

/** Why this machine cannot make a dust disk, or null. With `load` false it changes nothing. */
export async function dustObstacle(load: boolean): Promise<UserError | null> {
  if (!existsSync('/sys/module/dm_dust')) {
    const args = [...(load ? [] : ['--dry-run']), 'dm_dust'];
    const outcome = findProgram('modprobe') === null ? null : await attempt('modprobe', args);
    if (!outcome?.ok) {
      const why = outcome?.complaint ?? 'there is no modprobe';
      return new UserError(`The kernel cannot load the dm-dust module (${why}).`, SHIPPED_BY);
    }
  }
  const missing = ['dmsetup', 'perl'].find((program) => findProgram(program) === null);
  if (missing === undefined) return null;
  return new UserError(
    `The dust disk needs ${missing}, which is not installed.`,
    'Install it, or use --disk fuse.',
  );
}
