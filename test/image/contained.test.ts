import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { openSite } from '../../src/lab/site.ts';
import { assertRefused, cli, scratch, sendfault } from '../support/cli.ts';

// What --privileged gives and sendfault uses. That flag itself fails where root lacks any capability.
const privileges = {
  CapAdd: ['SYS_ADMIN', 'SYS_PTRACE', 'NET_ADMIN', 'IPC_LOCK'],
  SecurityOpt: ['seccomp=unconfined', 'apparmor=unconfined', 'label=disable'],
  DeviceCgroupRules: ['b *:* rw', 'c 10:* rw'],
};

describe('sendfault itself in a container', () => {
  let site;
  before(async () => (site = await openSite({ cacheDir: process.env.SENDFAULT_CACHE })));
  after(() => site.close());

  /** The container is privileged, and borrows the host's files and its engine. */
  async function runInside(namespaces) {
    const { docker, socket } = site.engine;
    const scope = site.scope.child();
    const name = `sendfault-${scope.name}-outer`;
    scope.add({ kind: 'container', socket, name });
    const run = [cli, 'run', 'unreadable-block', '--json', '--out', scratch()];
    const container = await docker.createContainer({
      name,
      Image: site.jvm.image,
      Cmd: ['chroot', '/host', process.execPath, ...run],
      Env: [`DOCKER_HOST=unix://${socket}`, `SENDFAULT_CACHE=${site.cache.path}`],
      HostConfig: { ...privileges, Binds: ['/:/host'], ...namespaces },
    });
    const output = await container.attach({ stream: true, stdout: true, stderr: true });
    const streams = [new PassThrough(), new PassThrough()];
    docker.modem.demuxStream(output, ...streams);
    output.on('close', () => streams.forEach((stream) => stream.end()));
    await container.start();
    const [stdout, stderr] = await Promise.all(streams.map((stream) => text(stream)));
    const { StatusCode: code } = await container.wait();
    await scope.close();
    return { code, stdout, stderr };
  }

  it('refuses a pid namespace', async () => {
    const prefix = ['unshare', '--pid', '--fork', '--mount-proc'];
    assertRefused(await sendfault(['run'], { prefix }), /container or a pid namespace/);
  });

  it('refuses a privileged container with process ids of its own', async () => {
    assertRefused(await runInside({ NetworkMode: 'host' }), /container or a pid namespace/);
  });

  it('refuses a privileged container with a network of its own', async () => {
    const refusal = await runInside({ PidMode: 'host', NetworkMode: 'none' });
    assertRefused(refusal, /another network namespace/);
  });

  it("sees the kernel's errors from a privileged container that shares both", async () => {
    const { code, stdout, stderr } = await runInside({ PidMode: 'host', NetworkMode: 'host' });
    assert.equal(code, 0, stderr);
    const { findings } = JSON.parse(stdout).scenarios[0];
    assert.deepEqual(
      findings.map(({ syscall, count, verdict }) => [syscall, count, verdict]),
      [
        ['sendfile64', 5, 'misclassified'],
        ['pread64', 5, 'silent'],
      ],
    );
  });
});
