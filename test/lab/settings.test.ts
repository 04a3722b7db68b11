import assert from 'node:assert/strict';
import fc from 'fast-check';
import { layOut } from '../../src/lab/layout.ts';
import { formatProperties, parseProperties, readProperties } from '../../src/lab/properties.ts';
import { serverSettings } from '../../src/lab/server-settings.ts';
import { scratchFile } from '../support/cli.ts';
import { check } from '../support/seeded.ts';

const reserved = { firstUid: 100, address: (id) => `127.83.0.${id}` };
const nodes = layOut(
  { brokers: 2, controllers: 0, logDirs: 1, replication: 'tls' },
  reserved,
  19092,
);
const settings = (user, scenario = {}) => serverSettings(nodes[0], nodes, scenario, user);

describe('server properties', () => {
  it('survive being written and read', () => {
    const value = fc.string({ unit: 'grapheme' }).map((text) => text.trim());
    check(
      fc.property(fc.dictionary(fc.stringMatching(/^[a-z][a-z.]*$/), value), (properties) => {
        assert.deepEqual(parseProperties(formatProperties(properties)), { ...properties });
      }),
    );
  });

  it('read the same as people really save them', async () => {
    const text =
      '\ufeffNUM.IO.THREADS : 4 \r\n\r\n! note\r\n# note\r\nlog.cleanup.policy compact,\\\r\n    delete\r\n';
    assert.deepEqual(await readProperties(scratchFile('server.properties', text)), {
      'num.io.threads': '4',
      'log.cleanup.policy': 'compact,delete',
    });
  });

  it("rank the user's above the scenario's", () => {
    const { properties, overridden } = settings(
      { 'min.insync.replicas': '1' },
      { 'min.insync.replicas': '2' },
    );
    assert.deepEqual([properties['min.insync.replicas'], overridden], ['1', []]);
  });

  it('let nothing through that names another machine, a path, a secret or a plug-in', () => {
    const keys =
      `listeners advertised.listeners controller.quorum.voters controller.quorum.bootstrap.servers
      zookeeper.connect log.dir log.dirs metadata.log.dir ssl.keystore.password sasl.jaas.config broker.id
      listener.name.internal.ssl.keystore.location authorizer.class.name metric.reporters config.providers
      remote.log.storage.system.enable confluent.metrics.reporter.bootstrap.servers`.split(/\s+/);
    const user = {
      ...Object.fromEntries(keys.map((key) => [key, 'theirs'])),
      'broker.rack': '${env:theirs}',
    };
    const { properties, overridden } = settings(user);
    assert.doesNotMatch(formatProperties(properties), /theirs/);
    assert.deepEqual(overridden, Object.keys(user));
  });

  it('ask for no more replicas than there are brokers', () => {
    const { properties, overridden } = settings({ 'min.insync.replicas': '3' });
    assert.deepEqual(
      [properties['min.insync.replicas'], overridden],
      ['2', ['min.insync.replicas']],
    );
  });
});
