import assert from 'node:assert/strict';
import { join } from 'node:path';
import { assertRefused, scratch, sendfault } from '../support/cli.ts';
import { misclassifiedRow, silentRow, terminals } from '../support/terminal.ts';

describe('run --dash', () => {
  const open = terminals();

  for (const [columns, rows] of [
    [80, 24],
    [200, 50],
  ]) {
    it(`shows both verdicts at ${columns}x${rows}, live and then in replay`, async () => {
      const out = join(scratch(), 'run');
      const live = open(['run', 'unreadable-block', '--dash', '--out', out], { columns, rows });
      await live.shows(
        / live +probes ok/,
        misclassifiedRow,
        silentRow,
        /broker 1 up/,
        /online with \d+ disk errors/,
        /CPU.* \d+%/,
        /Finished: known/,
      );
      assert.match(await live.quit(), /sendfault report/);

      const replay = open(['replay', out], { columns, rows });
      await replay.shows(/replay end/, misclassifiedRow, silentRow);
      await replay.quit();
    });
  }

  it('stops the run at q', async () => {
    const terminal = open(['run', '--dash', '--out', scratch()]);
    await terminal.shows(/broker 1 STARTING/);
    assert.match(await terminal.quit(130), /Stopped/);
  });

  it('refuses to start with no terminal', async () => {
    assertRefused(await sendfault(['run', '--dash']), /needs a terminal/);
  });
});
