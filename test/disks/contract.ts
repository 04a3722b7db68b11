import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { open, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Volume } from '../../src/disks/volume.ts';
import { reaperTag, RUNS_DIR, Scope } from '../../src/host/journal.ts';
import { killTagged } from '../../src/host/processes.ts';
import { BLOCK_BYTES, MiB } from '../../src/model/units.ts';
import { eventually, root, sendfault } from '../support/cli.ts';

const SIZE_BYTES = 320 * MiB;
const blocks = (first, count = 1) => ({
  start: first * BLOCK_BYTES,
  end: (first + count) * BLOCK_BYTES,
});

/** The mounts, loop devices, tables and folders that carry a run's id. */
export function tracesOf(runId) {
  const sysfs = (file) =>
    readdirSync('/sys/block').flatMap((name) => {
      try {
        return readFileSync(`/sys/block/${name}/${file}`, 'utf8').trim();
      } catch {
        return [];
      }
    });
  return [
    ...readFileSync('/proc/self/mounts', 'utf8').split('\n'),
    ...sysfs('loop/backing_file'),
    ...sysfs('dm/name'),
    ...(existsSync('/dev/mapper') ? readdirSync('/dev/mapper') : []),
    ...readdirSync(RUNS_DIR),
  ].filter((line) => line.includes(runId));
}

/** What users can see of a disk, whichever kind it is. */
export function diskContract(kind) {
  describe(`the ${kind} disk`, () => {
    for (const fs of ['ext4', 'xfs']) describe(`under ${fs}`, () => badBlocks(kind, fs));
    describe('when it is removed', () => removal(kind));
  });
}

function badBlocks(kind, fs) {
  const content = randomBytes(4 * MiB);
  let scope, volume, file;
  let files = 0;

  before(async () => {
    scope = await Scope.open();
    volume = await Volume.create(scope, { disk: kind, fs, sizeBytes: SIZE_BYTES });
  });
  after(() => scope.close());
  beforeEach(async () => {
    file = join(volume.path, `file-${++files}`);
    await writeFile(file, content);
  });

  const spoil = async (range) =>
    volume.disk.inject({ kind: 'bad-blocks', ranges: await volume.locate(file, range) });

  async function unreadableBlocks(among = 16) {
    await volume.evict(file);
    const found = [];
    for (let block = 0; block < among; block++) {
      if (await volume.isUnreadable(file, blocks(block))) found.push(block);
    }
    return found;
  }

  function overwrite(block, bytes = randomBytes(BLOCK_BYTES)) {
    const place = [`of=${file}`, `bs=${BLOCK_BYTES}`, `seek=${block}`];
    execFileSync('dd', [...place, 'oflag=direct', 'conv=notrunc', 'status=none'], { input: bytes });
  }

  it('fails reads of exactly the bad blocks, every time, and gives the bytes back when healed', async () => {
    assert.equal(volume.disk.kind, kind);
    const fault = await spoil(blocks(5, 2));
    assert.deepEqual(await unreadableBlocks(), [5, 6]);
    await assert.rejects(readFile(file), { code: 'EIO' });
    await assert.rejects(readFile(file), { code: 'EIO' });
    await fault.heal();
    assert.ok(content.equals(await readFile(file)));
  });

  it('is hidden by the page cache', async () => {
    await spoil(blocks(3));
    assert.ok(content.equals(await readFile(file)));
    assert.deepEqual(await unreadableBlocks(), [3]);
  });

  it('lets a write heal the block that it covers, and no other', async () => {
    const fault = await spoil(blocks(4, 3));
    const bytes = randomBytes(BLOCK_BYTES);
    overwrite(5, bytes);
    assert.deepEqual(await unreadableBlocks(), [4, 6]);
    await fault.heal();
    const { start, end } = blocks(5);
    assert.ok(bytes.equals((await readFile(file)).subarray(start, end)));
  });

  it('keeps a block bad until every fault on it is healed', async () => {
    const [first, second] = await Promise.all([spoil(blocks(2, 3)), spoil(blocks(4, 2))]);
    assert.deepEqual(await unreadableBlocks(), [2, 3, 4, 5]);
    await first.heal();
    await first.heal();
    assert.deepEqual(await unreadableBlocks(), [4, 5]);
    await second.heal();
    assert.deepEqual(await unreadableBlocks(), []);
  });

  it('does not give a rewritten block back to the fault that had it before', async () => {
    await spoil(blocks(7, 2));
    overwrite(7);
    const later = await spoil(blocks(7, 2));
    assert.deepEqual(await unreadableBlocks(), [7, 8]);
    await later.heal();
    assert.deepEqual(await unreadableBlocks(), [8]);
  });

  it('keeps bad blocks and flushed data through a power cut, and loses the rest', async () => {
    await spoil(blocks(9));
    await volume.sync();
    await writeFile(`${file}-unflushed`, content);
    await volume.cutPower();
    await volume.remount();
    assert.deepEqual(await unreadableBlocks(), [9]);
    assert.ok(!content.equals(await readFile(`${file}-unflushed`).catch(() => Buffer.alloc(0))));
  });

  it('has the name by which sysfs knows its file system', () => {
    assert.ok(existsSync(join('/sys/fs', fs, basename(volume.disk.device))));
  });

  it('takes a tail of a thousand blocks, and a fault with none', async () => {
    const [tail, empty] = [await spoil(blocks(24, 1000)), await spoil(blocks(0, 0))];
    assert.deepEqual(await unreadableBlocks(26), [24, 25]);
    assert.ok(await volume.isUnreadable(file, blocks(24, 1000)));
    await Promise.all([tail.heal(), empty.heal()]);
    assert.ok(content.equals(await readFile(file)));
  });
}

function removal(kind) {
  const spec = { disk: kind, fs: 'ext4', sizeBytes: SIZE_BYTES };
  const fault = { kind: 'bad-blocks', ranges: [blocks(50_000, 4)] };

  /** Another process makes a disk with a fault in place, and keeps it until it is killed. */
  async function startOwner() {
    const script = `
      import { closeSync, writeSync } from 'node:fs';
      import { Volume } from '${root}/dist/disks/volume.js';
      import { Scope } from '${root}/dist/host/journal.js';
      const scope = await Scope.open();
      const { disk } = await Volume.create(scope, ${JSON.stringify(spec)});
      await disk.inject(${JSON.stringify(fault)});
      writeSync(1, scope.name);
      closeSync(1);
      process.stdin.resume();`;
    const stdio = ['pipe', 'pipe', 'inherit'];
    const owner = spawn(process.execPath, ['--input-type=module', '--eval', script], { stdio });
    const runId = await text(owner.stdout);
    assert.match(runId, /^\w+$/);
    assert.ok(tracesOf(runId).some((line) => line.includes(' ext4 ')));
    const kill = () => Promise.all([once(owner, 'exit'), owner.kill('SIGKILL')]);
    return { runId, kill };
  }

  it('waits for a device that is still open, and leaves nothing', async () => {
    const scope = await Scope.open();
    const volume = await Volume.create(scope, spec);
    await volume.disk.inject(fault);
    const holder = await open(volume.disk.device);
    const closing = scope.close();
    await eventually(() => !existsSync(volume.path), 'the unmount');
    assert.ok(tracesOf(scope.name).includes(volume.disk.backingFile));
    await holder.close();
    await closing;
    assert.deepEqual(tracesOf(scope.name), []);
  });

  it('leaves nothing after SIGKILL', async () => {
    const { runId, kill } = await startOwner();
    await kill();
    await eventually(() => tracesOf(runId).length === 0, 'the reaper');
  });

  it('is removed by "clean" if the reaper was killed too', async () => {
    const { runId, kill } = await startOwner();
    await killTagged(reaperTag(runId));
    await kill();
    const { code, stderr } = await sendfault(['clean']);
    assert.equal(code, 0, stderr);
    // A run that starts meanwhile may take the work over.
    await eventually(() => tracesOf(runId).length === 0, 'the clean-up');
  });
}
