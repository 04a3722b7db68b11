import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertRefused, scratch, scratchFile, sendfault } from '../support/cli.ts';
import { eventsWith, runFolder } from '../support/recorded.ts';
import { render } from './browser.ts';

const PAGE = `({
  text: document.body.innerText,
  rows: [...document.querySelectorAll('tbody tr')].map((row) => row.innerText.replace(/\\s+/g, ' ')),
  errorBars: [...document.querySelectorAll('svg .red rect')].map((bar) => bar.getBBox().height),
  traces: [...document.querySelectorAll('pre')].map((trace) => trace.textContent),
  injected: document.querySelectorAll('script, img, u').length,
})`;

async function pageOf(args) {
  const { code, stdout, stderr } = await sendfault(args);
  assert.equal(code, 0, stderr);
  const { value, complaints, requests } = await render(stdout.trim(), PAGE);
  assert.deepEqual(complaints, []);
  assert.equal(requests.length, 1);
  return value;
}

describe('report', () => {
  it('renders a real run, by the command that the run printed', async () => {
    const run = await sendfault(['run', 'unreadable-block', '--seed', '7', '--out', scratch()]);
    const page = await pageOf(/sendfault (report .*)/.exec(run.stdout)[1].split(' '));
    assert.match(
      page.rows[0],
      /MISCLASSIFIED known: KAFKA-16304 .*sendfile64 EIO.* DEBUG .*stalled/,
    );
    assert.match(page.rows[1], /SILENT .* tls pread64 EIO.* nothing logged corrupt-bytes/);
    assert.ok(page.errorBars.length > 0 && page.errorBars.every((height) => height > 0));
    assert.match(page.traces[0], /Input\/output error[^]*transferTo/);
    assert.match(page.text, /Kafka 4\.3\.1, sendfault .* bpftrace \d/);
    assert.match(page.text, /^sudo sendfault run unreadable-block --seed 7$/m);
  });

  it('judges a cut-short run again, and keeps markup as text', async () => {
    const text = `"></pre></title><u>x</u><img src=x><script>console.error(1)</script>&amp;`;
    const folder = runFolder(eventsWith(text), '{"t":17990802');
    const page = await pageOf(['report', folder, '--out', join(scratch(), 'new', 'page.html')]);
    assert.equal(page.injected, 0);
    assert.ok(page.traces[0].startsWith(text));
    assert.ok(page.text.includes(`${text} [SocketServer`));
    assert.match(page.text, /UNFINISHED/);
    assert.deepEqual(
      page.rows.map((row) => row.split(' ')[0]),
      ['MISCLASSIFIED', 'SILENT'],
    );
  });

  it('would notice a console error', async () => {
    const path = scratchFile('broken.html', '<script>missing()</script>');
    assert.equal((await render(path, '1')).complaints.length, 1);
  });

  it('refuses what is not a run folder', async () => {
    assertRefused(await sendfault(['report', '/no/such/folder']), /not a run folder/);
    assertRefused(await sendfault(['report', scratchFile('file', '')]), /Cannot read/);
    const folder = runFolder();
    assertRefused(await sendfault(['report', folder, '--out', folder]), /Could not write/);
    writeFileSync(join(folder, 'run.json'), '{"format":99}');
    assertRefused(await sendfault(['report', folder]), /format/);
  });
});
