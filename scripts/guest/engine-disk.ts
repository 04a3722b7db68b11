import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { launch } from '../../src/host/command.ts';
import { connectEngine, type Engine } from '../../src/host/engine.ts';
import { loadImage } from '../../src/host/images.ts';
import type { Scope } from '../../src/host/journal.ts';
import { accepts } from '../../src/host/private-engine.ts';
import { fingerprint } from '../../src/lab/jvm.ts';
import type { Site } from '../../src/lab/site.ts';
import { UserError } from '../../src/model/errors.ts';
import { until } from '../../src/model/wait.ts';

/**
 * The guest's disk: a Docker data folder that holds the host's base image already. Loading it under
 * emulation would take minutes. The image keeps its id, so the host's class archive fits it too.
 */
export async function engineDisk(site: Site): Promise<string> {
  const { cache, engine, jvm, progress } = site;
  const name = `guest-disk-${fingerprint(jvm.image)}`;
  const entry = await cache.get(name, async (folder) => {
    progress("Putting the base image on the guest's disk, once");
    const scope = site.scope.child();
    const content = join(scope.folder, 'content');
    const running = scope.child();
    const loader = await startLoneEngine(running, join(content, 'docker'));
    const { RepoTags } = await engine.docker.getImage(jvm.image).inspect();
    await loadImage(loader, await engine.docker.getImage(RepoTags[0] ?? jvm.image).get());
    await running.close();
    await scope.run('mkfs.ext4', ['-q', '-d', content, join(folder, 'disk.img'), '8G']);
    await scope.close();
  });
  return join(entry, 'disk.img');
}

/** An engine that sees no other: its mounts, network and processes end with it. */
async function startLoneEngine(scope: Scope, dataRoot: string): Promise<Engine> {
  const socket = join(scope.folder, 'docker.sock');
  const config = join(scope.folder, 'daemon.json');
  await writeFile(config, '{}');
  const tag = `${scope.name}/engine`;
  const namespaces = ['--mount', '--net', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const command = ['sh', '-c', 'mount -t tmpfs tmpfs /run && exec dockerd "$@"', 'sh'];
  const options = [
    ...[
      `--config-file=${config}`,
      '--storage-driver=overlay2',
      '--bridge=none',
      '--iptables=false',
    ],
    ...[`--data-root=${dataRoot}`, `--host=unix://${socket}`],
  ];
  scope.add({ kind: 'process', tag });
  const args = [...namespaces, ...command, ...options];
  const daemon = launch('unshare', args, tag, ['ignore', 'ignore', 'pipe']);
  const log = daemon.stderr ? text(daemon.stderr) : '';
  const patience = { timeoutMs: 120_000, signal: scope.signal };
  await until(() => daemon.exitCode !== null || accepts(socket), patience);
  if (daemon.exitCode === null) return connectEngine(socket);
  throw new UserError(`dockerd did not start:\n${await log}`, 'Its own message says why.');
}
