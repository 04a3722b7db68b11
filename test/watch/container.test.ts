import assert from 'node:assert/strict';
import { openEngine } from '../../src/host/engine.ts';
import { baseImage } from '../../src/lab/base-image.ts';
import { assertRefused, eventually, sendfault, start } from '../support/cli.ts';
import { BAD_BYTE, PlainBroker, SEGMENT } from './plain-broker.ts';

describe('watch --container', () => {
  let broker, container, name, watch;

  before(async () => {
    broker = await PlainBroker.create('/data');
    const { scope, home, jars, volume } = broker;
    const engine = await openEngine(scope, {});
    name = `plain-kafka-${scope.name}`;
    scope.add({ kind: 'container', socket: engine.socket, name });
    const Options = { type: 'ext4', device: volume.disk.device, o: volume.mountOptions };
    container = await engine.docker.createContainer({
      name,
      Image: (await baseImage(await broker.downloader(), engine)).id,
      // The broker is not the container's first process.
      Entrypoint: ['timeout', '600', 'sh', '-c', broker.command('console', 'DEBUG')],
      HostConfig: {
        NetworkMode: 'host',
        Binds: [`${home}:${home}`, `${jars}:${jars}:ro`],
        Mounts: [
          {
            Type: 'volume',
            Target: '/data',
            VolumeOptions: { DriverConfig: { Name: 'local', Options } },
          },
        ],
      },
    });
    await container.start();
    await broker.fill();
  });

  after(async () => {
    watch?.child.kill('SIGTERM');
    await watch?.done;
    await broker?.scope.close();
  });

  it('finds a healthy broker healthy', async () => {
    const { code, stdout, stderr } = await sendfault([
      'watch',
      '--container',
      name,
      '--seconds',
      '1',
    ]);
    // On a busy machine the probes may not be ready in time, and that must not pass for health.
    const attached = /probes +attached/.test(stdout);
    assert.equal(code, attached ? 0 : 3, stderr);
    assert.match(stdout, /no disk error seen/);
  });

  it("joins errors to the container's output, before and after a restart", async () => {
    watch = start(['watch', '--container', name, '--json']);
    const printed = (text, times) =>
      eventually(() => watch.stderr.split(text).length > times, text);
    await printed('attached', 1);
    await broker.breakBlock();
    await broker.fetch();
    await printed('misclassified', 1);
    await container.restart({ t: 60 });
    await printed('attached', 2);
    await broker.untilServing();
    await broker.fetch();
    watch.child.kill('SIGINT');
    assert.equal((await watch.done).code, 1, watch.stderr);

    const { scenarios, incidents } = JSON.parse(watch.stdout);
    assert.deepEqual(
      scenarios[0].findings.map((one) => [
        one.verdict,
        one.count,
        one.logDir,
        one.file,
        one.position,
      ]),
      [['misclassified', 2, '/data/kafka', SEGMENT, BAD_BYTE]],
    );
    assert.equal(incidents[0].device, broker.volume.disk.device);
    assert.ok(incidents[0].offsets.first <= broker.badOffsets[0]);
  });

  it('refuses a container that is missing or stopped', async () => {
    assertRefused(await sendfault(['watch', '--container', `${name}-not`]), /no container named/);
    await container.kill();
    await container.wait();
    assertRefused(await sendfault(['watch', '--container', name]), /No broker is running/);
  });
});
