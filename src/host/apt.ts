import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { UserError } from '../model/errors.ts';
import type { Progress } from '../model/wait.ts';
import { findProgram } from './programs.ts';

/** Packages start and enable their services through these. */
const serviceTools = ['deb-systemd-helper', 'deb-systemd-invoke', 'invoke-rc.d', 'update-rc.d'];

/** Installs Debian packages, through sudo when not root, without starting or enabling a service. */
export async function installPackages(packages: string[], progress: Progress): Promise<void> {
  if (packages.length === 0) return;
  const list = packages.join(' ');
  const sudo = process.getuid?.() === 0 ? [] : ['sudo'];
  const absent = [...sudo, 'apt-get'].find((program) => findProgram(program) === null);
  if (absent !== undefined) {
    throw new UserError(
      `These packages are missing, and without ${absent} they cannot be installed: ${list}`,
      "Install them, or your distribution's equivalents, as root.",
    );
  }
  progress(`Installing with ${[...sudo, 'apt-get'].join(' ')}: ${list}`);
  const standIns = await mkdtemp(join(tmpdir(), 'sendfault-'));
  const aptGet = async (...args: string[]): Promise<boolean> => {
    const quiet = ['env', 'DEBIAN_FRONTEND=noninteractive', 'NEEDRESTART_SUSPEND=1'];
    const [program = '', ...rest] = [...sudo, ...quiet, 'apt-get', '-qq', ...args];
    return !(await execa(program, rest, { stdio: ['inherit', 'ignore', 2], reject: false })).failed;
  };
  try {
    for (const tool of serviceTools) await symlink('/bin/true', join(standIns, tool));
    // One unreachable source fails the update, and need not fail the installation.
    await aptGet('update');
    const path = `DPkg::Path=${standIns}:/usr/sbin:/usr/bin:/sbin:/bin`;
    const options = [
      '--yes',
      '--no-install-recommends',
      '-o',
      path,
      '-o',
      'DPkg::Lock::Timeout=300',
    ];
    if (await aptGet('install', ...options, ...packages)) return;
    throw new UserError(`apt-get could not install ${list}.`, 'Its own message is above.');
  } finally {
    await rm(standIns, { recursive: true });
  }
}
