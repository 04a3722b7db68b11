import assert from 'node:assert/strict';
import { appendFileSync, cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertRefused, scratch, sendfault } from '../support/cli.ts';
import { eventsWith, HISTORY, jsonLines, recordedEvents, runFolder } from '../support/recorded.ts';
import { misclassifiedRow, silentRow, terminals } from '../support/terminal.ts';

const lacks = (pattern) => (screen) => !pattern.test(screen);

describe('replay', () => {
  const open = terminals();

  it('filters, opens evidence, scrolls its stack trace and helps', async () => {
    const terminal = open(['replay', runFolder(), '--end']);
    await terminal.shows(misclassifiedRow, silentRow);
    terminal.press('/', 'sendfile', 'Space', 'debug', 'Enter');
    await terminal.shows(/filter: sendfile debug/, misclassifiedRow, lacks(silentRow));
    terminal.press('Enter');
    await terminal.shows(/Device +\/dev\/loop/, /at byte 516,096/, /IOException: Input\/output/);
    terminal.press('PageDown', 'PageDown', 'PageDown');
    await terminal.shows(/Thread\.run/, lacks(/Device/));
    terminal.press('Enter', '?');
    await terminal.shows(/double or halve the speed/, /log lanes/);
    terminal.press('?', 'Escape');
    await terminal.shows(silentRow);
    terminal.press('Down', 'Down', 'Down', 'Down', 'Down');
    await terminal.shows(/^>.* misclassified/m);
    assert.match(await terminal.quit(), /the shell's own screen/);
  });

  it('pauses, seeks both ways, changes speed and moves between scenarios', async () => {
    const folder = runFolder();
    cpSync(runFolder(eventsWith('another')) + '/01-unreadable-block', join(folder, '02-another'), {
      recursive: true,
    });
    const terminal = open(['replay', folder, '--end']);
    await terminal.shows(/1\/2 replay end/);
    terminal.press('Space', 'Home');
    await terminal.shows(/PAUSED/, /replay 0\.0 s/, /No disk error so far/, lacks(silentRow));
    terminal.press('Right', 'Right', '+', '+');
    await terminal.shows(/replay 0\.3 s of 2\.6 s, 4x/);
    terminal.press('Left', '-');
    await terminal.shows(/replay 0\.1 s of 2\.6 s, 2x/);
    terminal.press('n');
    await terminal.shows(misclassifiedRow);
    terminal.press('Tab', 'Space');
    await terminal.shows(/another.*2\/2 replay end/, silentRow, lacks(/PAUSED/));
  });

  it('survives resizes, and uses the room', async () => {
    const terminal = open(['replay', runFolder(), '--end'], { env: { TERM: 'vt100', LANG: 'C' } });
    await terminal.shows(silentRow);
    terminal.resize(200, 50);
    await terminal.shows(/tls, MiB\/s: sendfile 0 B copied 3\.0 MiB/, /Evidence/, misclassifiedRow);
    terminal.resize(30, 5);
    await terminal.shows(/too small/);
    terminal.resize(120, 36);
    await terminal.shows(/Timeline/, misclassifiedRow, silentRow);
    terminal.resize(80, 24);
    await terminal.shows(misclassifiedRow, silentRow, lacks(/Timeline/));
    await terminal.quit();
  });

  for (const [columns, rows] of [
    [80, 24],
    [200, 50],
  ]) {
    it(`shows escape codes and tags as text at ${columns}x${rows}`, async () => {
      const text = '{red-fg}a{/} \x1b[2J\x1b[31m\x1b]2;title\x07\x9b1m';
      const terminal = open(['replay', runFolder(eventsWith(text)), '--end'], { columns, rows });
      await terminal.shows(/sendfault +\{red-fg\}a\{\/\} \\x1b\[2J/, misclassifiedRow, silentRow);
      terminal.press('/', 'plaintext', 'Enter', 'Enter');
      const screen = await terminal.shows(/Message/, /transferTo/);
      const shown = String.raw`{red-fg}a{/} \x1b[2J\x1b[31m\x1b]2;title\x07\x9b1m`;
      assert.ok(screen.includes(`Message   ${shown}`), screen);
      assert.ok(screen.includes(`│${shown}`), screen);
      assert.notEqual(terminal.tmux('display', '-p', '#{pane_title}').trim(), 'title');
    });
  }

  it('follows a growing history past a torn line and an unknown event, and pauses it', async () => {
    const events = recordedEvents();
    const cut = events.findIndex(({ type }) => type === 'kernel-error');
    const rest = jsonLines([{ t: events[cut].t, type: 'from-the-future' }, ...events.slice(cut)]);
    const folder = runFolder(events.slice(0, cut), rest.slice(0, 20));
    const terminal = open(['replay', folder, '--follow']);
    const witness = open(['replay', folder, '--follow']);
    await terminal.shows(/FAULT 1/);
    terminal.press('Space');
    await terminal.shows(/PAUSED/);
    appendFileSync(join(folder, HISTORY), rest.slice(20));
    await witness.shows(silentRow);
    assert.doesNotMatch(terminal.screen(), silentRow);
    terminal.press('Space');
    await terminal.shows(misclassifiedRow, silentRow);
    await terminal.quit();
  });

  it('runs actions by key, and shows their answers and errors', async () => {
    const program = ['--import', 'tsx', join(import.meta.dirname, 'with-actions.ts')];
    const terminal = open([], { program });
    await terminal.shows(/i inject +h heal/);
    terminal.press('i');
    await terminal.shows(/a block is bad now/);
    terminal.press('h');
    await terminal.shows(/nothing to heal/);
    await terminal.quit();
  });

  it('refuses what it cannot show', async () => {
    assertRefused(await sendfault(['replay', scratch()]), /not a run folder/);
    assertRefused(await sendfault(['replay', runFolder()]), /needs a terminal/);
    const damaged = runFolder();
    writeFileSync(join(damaged, HISTORY), '{"t":1,"type":"end"}\nnonsense\n');
    assertRefused(await sendfault(['replay', damaged]), /Line 2 of .* is not an event/);
  });
});
