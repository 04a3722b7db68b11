import assert from 'node:assert/strict';
import { assertRefused, json, scratchFile, sendfault } from '../support/cli.ts';
import { afterMounting } from '../support/disguise.ts';

describe('choosing a disk where the kernel has no dm-dust', () => {
  // Hiding the modules makes any machine such a one.
  const prefix = afterMounting(
    'for d in /sys/module /lib/modules; do [ ! -d $d ] || mount -t tmpfs tmpfs $d; done',
  );

  it('refuses --disk dust before it starts anything, and names kernels that have it', async () => {
    const refusal = await sendfault(['run', '--disk', 'dust'], { prefix });
    assertRefused(refusal, /^sendfault: The kernel cannot load the dm-dust module/);
    assert.match(refusal.stderr, /Fedora, Arch, openSUSE/);
  });

  it('takes the portable disk for --disk auto, and says so', async () => {
    const { code, stdout } = await sendfault(['run', 'unreadable-block', '--disk', 'auto'], {
      prefix,
    });
    assert.equal(code, 0);
    assert.match(stdout, /on the fuse disk/);
  });

  it('is no failure to the doctor', async () => {
    const { checks } = await json(['doctor'], 0, { prefix });
    assert.match(checks.find(({ name }) => name === 'dm-dust').text, /portable disk/);
  });
});

describe('a scenario that dm-dust cannot give', () => {
  it('is refused by name on --disk dust, even inside "together"', async () => {
    const path = scratchFile('mine.yaml', 'steps: [together: [inject: { fault: write-error }]]');
    const refusal = await sendfault(['run', path, '--disk', 'dust']);
    assertRefused(refusal, /^sendfault: The scenario mine needs the disk fault "write-error"/);
  });
});
