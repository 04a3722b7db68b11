import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { findProgram } from '../../src/host/programs.ts';
import { assertRefused, json, scratch, scratchFile, sendfault, start } from '../support/cli.ts';
import { leftoversOf, runIdOf } from '../support/leftovers.ts';

/** Runs the command where the folders that hold these programs lack them. */
function without(programs, more = '') {
  const hide = programs.map((name) => {
    const [folder, upper, work] = [join(findProgram(name), '..'), scratch(), scratch()];
    return `mount -t overlay -o lowerdir=${folder},upperdir=${upper},workdir=${work} overlay ${folder} && rm ${folder}/${name};`;
  });
  return { prefix: ['unshare', '--mount', 'sh', '-c', `${hide.join('')} ${more} exec "$@"`, 'sh'] };
}

describe('a run that cannot start', () => {
  const properties = (text) => ['--server-props', scratchFile('server.properties', text)];
  const nobody = [
    'setpriv',
    '--reuid=65534',
    '--inh-caps=+dac_read_search',
    '--ambient-caps=+dac_read_search',
  ];
  const cases = {
    'no root': () => [[], /needs root/, { prefix: nobody }],
    'no Docker': () => [
      [],
      /dockerd is not installed/,
      without(['dockerd'], 'mount -t tmpfs tmpfs /run;'),
    ],
    'a remote engine': () => [
      [],
      /not a local socket/,
      { env: { DOCKER_HOST: 'tcp://127.0.0.1:1' } },
    ],
    'no bpftrace': () => [[], /bpftrace is not installed/, without(['bpftrace'])],
    'an unknown version': () => [['--kafka', '4.99.7'], /no Kafka 4\.99\.7/],
    'an old version': () => [['--kafka', '2.8.1'], /too old/],
    'a broken archive': () => [
      ['--kafka', scratchFile('kafka.tgz', Buffer.from('1f8b08000000', 'hex'))],
      /Could not unpack/,
    ],
    'a folder with no Kafka': () => [['--kafka', scratch()], /holds no Kafka broker/],
    'an empty overlay': () => [['--overlay', scratch()], /holds no compiled class/],
    'an unknown JDK': () => [['--java', '99'], /no JDK "99"/],
    'an unknown scenario': () => [['unreadable-blok'], /Did you mean "unreadable-block"/],
    'a missing properties file': () => [
      ['--server-props', 'none'],
      /Cannot read the properties file/,
    ],
    'a run folder in use': () => [['--out', join(scratchFile('notes', ''), '..')], /not empty/],
    'a bad property': () => [properties('num.io.threads=banana'), /banana.*num\.io\.threads/],
    'a broker that dies': () => [
      properties('log.cleaner.dedupe.buffer.size=9999999999\nlog.cleaner.threads=4'),
      /died while starting: .*OutOfMemory/,
    ],
    'a cache that others can change': () => {
      const cache = scratch();
      chmodSync(cache, 0o777);
      return [[], /unsafe/, { env: { SENDFAULT_CACHE: cache } }];
    },
  };
  for (const [name, prepare] of Object.entries(cases)) {
    it(`says why and what to do: ${name}`, async () => {
      const [args, cause, options] = prepare();
      assertRefused(await sendfault(['run', 'client-reset', ...args], options), cause);
    });
  }

  it('leaves nothing behind', async () => {
    const running = start(['run', ...properties('num.io.threads=0')]);
    const runId = await runIdOf(running.child.pid);
    assertRefused(await running.done, /num\.io\.threads/);
    assert.deepEqual(await leftoversOf(runId), []);
  });
});

describe("a production broker's settings", () => {
  it('reach neither its cluster nor its folders, and leave no secret in the evidence', async () => {
    let connections = 0;
    const decoy = createServer((socket) => socket.destroy(void connections++))
      .listen(0, '127.0.0.1')
      .unref();
    await once(decoy, 'listening');
    const address = `127.0.0.1:${decoy.address().port}`;
    const theirs = scratch();
    chmodSync(theirs, 0o777);
    const overridden = {
      'advertised.listeners': `INTERNAL://${address}`,
      'authorizer.class.name': 'com.example.Authorizer',
      'controller.quorum.bootstrap.servers': address,
      'controller.quorum.voters': `7@${address}`,
      listeners: `INTERNAL://${address}`,
      'log.dirs': theirs,
      'metadata.log.dir': theirs,
      'min.insync.replicas': '2',
      'node.id': '7',
      'ssl.keystore.password': 'hunter2',
      'zookeeper.connect': address,
    };
    const kept = {
      'num.io.threads': '5',
      'compression.type': 'lz4',
      'socket.send.buffer.bytes': '-1',
      'log.retention.ms': '1',
      'plugin.token': 'hunter2',
    };
    const lines = Object.entries({ ...overridden, ...kept }).map(
      ([key, value]) => `${key} = ${value}`,
    );
    const file = scratchFile(
      'server.properties',
      `\ufeffProduction broker 7\r\n\r\n${lines.join('\r\n')}`,
    );

    const result = await json(['run', '--server-props', file]);
    decoy.close();
    assert.equal(result.status, 'known');
    assert.deepEqual(result.scenarios[0].overridden, Object.keys(overridden));
    assert.equal(connections, 0);
    assert.deepEqual(readdirSync(theirs), []);
    const paths = readdirSync(result.runDir, { recursive: true }).map((name) =>
      join(result.runDir, name),
    );
    const evidence = paths
      .filter((path) => statSync(path).isFile())
      .map((path) => readFileSync(path, 'utf8'))
      .join();
    assert.match(evidence, /num\.io\.threads = 5/);
    assert.doesNotMatch(evidence, /hunter2/);
  });
});

describe('sendfault doctor', () => {
  it('passes here, and names what another machine lacks', async () => {
    assert.ok((await json(['doctor'])).checks.every(({ ok }) => ok));
    const { checks } = await json(['doctor'], 2, without(['mkfs.xfs']));
    assert.deepEqual(
      checks.flatMap(({ packages }) => packages),
      ['xfsprogs'],
    );
  });
});
