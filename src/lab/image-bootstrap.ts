import { attempt } from '../host/command.ts';
import type { Scope } from '../host/journal.ts';
import { UserError } from '../model/errors.ts';

/** The host's apt settings that decide whether its archive can be used at all. */
const INHERITED = /proxy|::Check-(Date|Valid-Until) /i;

export interface RootRecipe {
  /** What it is, for errors. */
  title: string;
  suite: string;
  /** `apt` installs the packages, and `extract` only unpacks them. */
  variant: 'apt' | 'extract';
  packages: string[];
}

/** Makes a root file system of Debian packages. `target` is a tar file or an empty folder. */
export async function bootstrapRoot(
  scope: Scope,
  { title, suite, variant, packages }: RootRecipe,
  target: string,
): Promise<void> {
  const settings = (await scope.run('apt-config', ['dump', 'Acquire'])).split('\n');
  const args = [
    // Its mounts vanish with the namespace if it is killed.
    ...['--mount', 'mmdebstrap', `--variant=${variant}`, `--include=${packages.join()}`],
    ...settings.filter((line) => INHERITED.test(line)).map((line) => `--aptopt=${line}`),
    '--customize-hook=rm -f "$1"/etc/apt/apt.conf.d/99mmdebstrap "$1"/etc/apt/sources.list',
    ...[suite, target, ...(await aptSources(scope, suite))],
  ];
  const options = { tag: scope.commandTag, env: { TMPDIR: scope.folder }, signal: scope.signal };
  const { ok, complaint } = await attempt('unshare', args, options);
  if (ok) return;
  const fix = 'Check that "sudo apt-get update" works, and that /var/lib has 2 GB free.';
  throw new UserError(`Could not build ${title}: ${complaint}`, fix);
}

/** The distribution's own archives among the host's sources. With none, mmdebstrap picks. */
async function aptSources(scope: Scope, suite: string): Promise<string[]> {
  const format = '$(ORIGIN) deb $(REPO_URI) $(RELEASE) $(COMPONENT)';
  const lines = (await scope.run('apt-get', ['indextargets', '--format', format])).split('\n');
  const own = new RegExp(`^(?:Debian|Ubuntu) (deb \\S+ ${suite}(?:-updates|-security)? \\w+)$`);
  return [...new Set(lines.flatMap((line) => own.exec(line)?.[1] ?? []))];
}
