// These need programs that Debian 12 lacks, which micromamba takes from conda-forge.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_CACHE_DIR } from '../../src/host/machine.ts';
import { json, scratchFile } from '../support/cli.ts';
import { blocksIn } from '../support/docs.ts';

function install(name, spec, proof) {
  const prefix = join(DEFAULT_CACHE_DIR, `conda-${name}`);
  if (!existsSync(join(prefix, proof))) {
    execFileSync('micromamba', [
      'create',
      '-q',
      '-y',
      '-p',
      prefix,
      '-c',
      'conda-forge',
      '--no-deps',
      spec,
    ]);
  }
  return join(prefix, proof);
}

describe('with tools from conda-forge', () => {
  it('zerocopy passes on JDK 25, where copy_file_range fails before each sendfile', async () => {
    const java = install('jdk25', 'openjdk=25', 'lib/jvm/bin/java');
    const { listeners, runDir, versions } = await json(['zerocopy', '--gate-only', '--java', java]);
    assert.match(versions.java, /^25/);
    assert.deepEqual(
      listeners.slice(0, 2).map(({ ratio }) => ratio),
      [1, 0],
    );
    assert.doesNotMatch(
      readFileSync(join(runDir, 'zerocopy/history.jsonl'), 'utf8'),
      /"kernel-error"/,
    );
  });

  it("actionlint accepts the manual's workflow", () => {
    const [workflow] = blocksIn('docs/zerocopy.md', 'yaml');
    assert.match(workflow, /sendfault zerocopy/);
    execFileSync(install('actionlint', 'actionlint', 'bin/actionlint'), [
      scratchFile('zerocopy.yml', workflow),
    ]);
  });
});
