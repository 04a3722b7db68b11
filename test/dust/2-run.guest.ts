import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { promisify } from 'node:util';
import { runContainer } from '../../src/host/container.ts';
import { STATE_DIR } from '../../src/host/machine.ts';
import { accepts, PRIVATE_SOCKET } from '../../src/host/private-engine.ts';
import { isAlive } from '../../src/host/processes.ts';
import { openSite } from '../../src/lab/site.ts';
import { BLOCK_BYTES } from '../../src/model/units.ts';
import { until } from '../../src/model/wait.ts';
import { tryProbes } from '../../src/probes/try-out.ts';
import { tracesOf } from '../disks/contract.ts';
import { assertRefused, eventually, sendfault, start } from '../support/cli.ts';
import { verdictsOf } from '../support/verdicts.ts';

const ENGINE = '/var/run/docker.sock';
const output = async (program, ...args) => (await promisify(execFile)(program, args)).stdout.trim();

/** What the system's own tools show while the first scenario's fault is in place. */
async function lookAtFault(running) {
  const announced = () => running.stderr.includes('Injected: ') || running.code !== undefined;
  await until(announced, { timeoutMs: Infinity, intervalMs: 50 });
  assert.equal(running.code, undefined, running.stderr);
  // Stopped, the run cannot heal the fault while we look.
  running.child.kill('SIGSTOP');
  try {
    const [name, table] = (await output('dmsetup', 'table', '--target', 'dust')).split(': ');
    const mounted = await output('findmnt', '-nfo', 'TARGET', '--source', `/dev/mapper/${name}`);
    return {
      name,
      table,
      status: await output('dmsetup', 'status', name),
      badBlocks: await output('dmsetup', 'message', name, '0', 'listbadblocks'),
      extents: await output('filefrag', '-v', `${mounted}/kafka/orders-0/${'0'.repeat(20)}.log`),
    };
  } finally {
    running.child.kill('SIGCONT');
  }
}

describe('sendfault run --disk dust', () => {
  let result, seen;

  before(async () => {
    await eventually(() => accepts(ENGINE), "the guest's Docker engine");
    const options = ['--disk', 'dust', '--jobs', '1', '--json', '--out', '/exchange/dust'];
    const running = start(['run', ...options]);
    running.child.stderr.pipe(process.stderr);
    seen = await lookAtFault(running);
    const { code, stdout, stderr } = await running.done;
    assert.equal(code, 0, stderr + stdout);
    result = JSON.parse(stdout);
  });

  it('gives the verdicts of the portable disk', () => {
    const portable = JSON.parse(readFileSync('/exchange/portable/result.json', 'utf8'));
    assert.deepEqual([result.disk, portable.disk], ['dust', 'fuse']);
    assert.deepEqual(verdictsOf(result), verdictsOf(portable));
    assert.equal(result.status, 'known');
  });

  it('has dmsetup show a dust table whose one bad block is the one that the broker hit', () => {
    assert.match(seen.table, /^0 \d+ dust 7:\d+ 0 4096$/);
    assert.match(seen.status, /fail_read_on_bad_block/);
    const inFile = result.scenarios[0].faults[0].range.start / BLOCK_BYTES;
    const [first, , physical] = [...seen.extents.matchAll(/^ *\d+: *(\d+)\.\. *(\d+): *(\d+)/gm)]
      .map((row) => row.slice(1).map(Number))
      .find(([, last]) => inFile <= last);
    assert.equal(seen.badBlocks, String(physical + inFile - first));
  });

  it("ran on Debian's kernel, on pure cgroup v2, in an engine that was running already", async () => {
    assert.equal(result.versions.kernel, release());
    assert.match(readFileSync('/proc/version', 'utf8'), /Debian/);
    assert.match(readFileSync('/proc/self/cgroup', 'utf8'), /^0::\S+\n$/);
    assert.ok(!existsSync(`${STATE_DIR}/engine`), 'a private engine was started');
    assert.ok(await accepts(ENGINE));
  });

  it('leaves no table, mount or container', async () => {
    assert.equal(await output('dmsetup', 'ls'), 'No devices found');
    assert.deepEqual(tracesOf(seen.name.split('-')[1]), []);
    assert.equal(await output('find', '/var/lib/docker/containers', '-mindepth', '1'), '');
  });
});

describe("the private engine, on Debian's kernel", () => {
  it('runs a container where no engine is running', async () => {
    await eventually(() => accepts(ENGINE), "the guest's Docker engine");
    const system = Number(readFileSync('/var/run/docker.pid', 'utf8'));
    process.kill(system);
    await eventually(() => !isAlive(system), 'that engine to stop');
    // It takes over the other's images, since the guest has no network to build one with.
    mkdirSync(`${STATE_DIR}/engine`);
    symlinkSync('/disk/docker', `${STATE_DIR}/engine/data`);
    const site = await openSite({ cacheDir: process.env.SENDFAULT_CACHE });
    const spec = { name: 'id', image: site.jvm.image, uid: 7, mounts: [], command: ['id', '-u'] };
    const { stdout } = await runContainer(site.scope, site.engine, spec).finally(site.close);
    assert.deepEqual([site.engine.socket, stdout], [PRIVATE_SOCKET, '7\n']);
  });
});

// Lockdown lasts until the next boot, so this comes last.
describe('a kernel in lockdown', () => {
  const lock = (level) => writeFileSync('/sys/kernel/security/lockdown', level);

  it('still takes the probes at the level that Secure Boot sets', async () => {
    lock('integrity');
    assert.match(await tryProbes({}), /^passed/);
  });

  it('is refused by name at the level that blinds them', async () => {
    lock('confidentiality');
    assertRefused(await sendfault(['run']), /kernel is in lockdown/);
  });
});
