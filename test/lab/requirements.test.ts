import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { release } from 'node:os';
import { join } from 'node:path';
import { assertRefused, json, scratch, scratchFile, sendfault } from '../support/cli.ts';
import { afterMounting } from '../support/disguise.ts';

async function checkup(name, code, options) {
  return (await json(['doctor'], code, options)).checks.find((check) => check.name === name);
}

/** The doctor and a run must give the same cause, each with a fix. */
async function assertDiagnosed(name, cause, options) {
  const [{ ok, text, fix }, run] = await Promise.all([
    checkup(name, 2, options),
    sendfault(['run'], options),
  ]);
  assert.equal(ok, false);
  assert.match(text, cause);
  assertRefused(run, cause);
  assert.ok(run.stderr.includes(fix));
}

function bpftraceThat(script) {
  const path = scratchFile('bpftrace', `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
  return { env: { SENDFAULT_BPFTRACE: path } };
}

describe('what a machine lacks', () => {
  it('is nothing here, where the probes pass their self-test', async () => {
    assert.match((await checkup('self-test', 0)).text, /^passed/);
  });

  const security = '/sys/kernel/security';
  const kernels = [
    [
      'lockdown',
      `mount -t tmpfs tmpfs ${security}; echo 'none [confidentiality]' >${security}/lockdown`,
    ],
    ['no BTF', 'mount -t tmpfs tmpfs /sys/kernel/btf'],
    ['no tracefs', 'mount --bind /dev/null /proc/filesystems'],
  ];
  for (const [cause, script] of kernels) {
    it(`names a kernel with ${cause}`, () =>
      assertDiagnosed('kernel', new RegExp(cause), { prefix: afterMounting(script) }));
  }

  it('finds that root lacks the privileges for probes', async () => {
    const prefix = ['setpriv', '--bounding-set=-sys_admin,-bpf,-perfmon'];
    const { ok, text } = await checkup('self-test', 2, { prefix });
    assert.equal(ok, false);
    assert.match(text, /did not attach.*not permitted/s);
  });

  it('refuses a bpftrace below the range', () =>
    assertDiagnosed('bpftrace', /0\.16\.0 is too old/, bpftraceThat('echo bpftrace v0.16.0')));

  it('lets the self-test decide on a bpftrace above the range', async () => {
    const future = bpftraceThat('echo bpftrace v9.0.0; echo syntax error >&2');
    const { checks } = await json(['doctor'], 2, future);
    const [version, selfTest] = ['bpftrace', 'self-test'].map((wanted) =>
      checks.find(({ name }) => name === wanted),
    );
    assert.deepEqual([version.ok, selfTest.ok], [true, false]);
    assert.match(version.text, /newer than the tested range/);
    assert.match(selfTest.text, /syntax error/);
  });

  const engines = {
    rootless: { SecurityOptions: ['name=seccomp,profile=builtin', 'name=rootless'] },
    'Docker Desktop': { OperatingSystem: 'Docker Desktop', KernelVersion: '6.10.14-linuxkit' },
    'runs on kernel 5.15.0': { KernelVersion: '5.15.0' },
  };
  for (const [cause, facts] of Object.entries(engines)) {
    it(`refuses an engine by what it says of itself: ${cause}`, async () => {
      const socket = join(scratch(), 'docker.sock');
      const info = { OperatingSystem: 'Linux', KernelVersion: release(), ...facts };
      const engine = createServer((_, response) =>
        response.setHeader('Connection', 'close').end(JSON.stringify(info)),
      );
      await once(engine.listen(socket), 'listening');
      const env = { DOCKER_HOST: `unix://${socket}` };
      await assertDiagnosed('docker', new RegExp(cause), { env }).finally(() => engine.close());
    });
  }
});
