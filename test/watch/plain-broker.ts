import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Volume } from '../../src/disks/volume.ts';
import { Cache } from '../../src/host/cache.ts';
import { launch } from '../../src/host/command.ts';
import { Scope } from '../../src/host/journal.ts';
import { findFreePorts, reserve } from '../../src/host/reservation.ts';
import { encodeBatch } from '../../src/kafka/batch.ts';
import { makeFiller } from '../../src/kafka/filler.ts';
import { storedBatches } from '../../src/kafka/segments.ts';
import { asWireError, Wire } from '../../src/kafka/wire.ts';
import { makeIdentity } from '../../src/lab/certificate.ts';
import { releaseJars } from '../../src/lab/maven.ts';
import { formatProperties } from '../../src/lab/properties.ts';
import { MiB } from '../../src/model/units.ts';
import { eventually } from '../support/cli.ts';

export const SEGMENT = 'orders-0/00000000000000000000.log';
export const BAD_BYTE = 102_400;

/** Kafka as an operator would start it, with nothing of the lab but a disk that can fail. */
export class PlainBroker {
  scope;
  volume;
  jars;
  address;
  port;
  certificate;
  process;
  /** The offsets of the batch that holds the bad byte. */
  badOffsets;

  /** `dataDir` is where the broker will see its disk, if not where we do. */
  static async create(dataDir = undefined) {
    const broker = new PlainBroker();
    const scope = (broker.scope = await Scope.open());
    broker.jars = await releaseJars(await broker.downloader(), '4.3.1');
    broker.volume = await Volume.create(scope, { disk: 'fuse', fs: 'ext4', sizeBytes: 256 * MiB });
    const address = (broker.address = reserve(scope).address(1));
    const port = (broker.port = await findFreePorts(address, 3));
    const { privateKey, certificate } = await makeIdentity([address]);
    broker.certificate = certificate;
    mkdirSync(broker.home);
    writeFileSync(join(broker.home, 'identity.pem'), privateKey + certificate);
    const properties = {
      'node.id': '1',
      'process.roles': 'broker,controller',
      listeners: `IN://${address}:${port},OUT://${address}:${port + 1},CTL://${address}:${port + 2}`,
      'listener.security.protocol.map': 'IN:PLAINTEXT,OUT:SSL,CTL:PLAINTEXT',
      'inter.broker.listener.name': 'IN',
      'controller.listener.names': 'CTL',
      'controller.quorum.voters': `1@${address}:${port + 2}`,
      'log.dirs': join(dataDir ?? broker.volume.path, 'kafka'),
      'metadata.log.dir': 'metadata',
      'log.cleaner.enable': 'false',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': 'identity.pem',
      'ssl.truststore.password.unused': 'hunter2',
    };
    writeFileSync(join(broker.home, 'server.properties'), formatProperties(properties));
    return broker;
  }

  async downloader() {
    const { scope } = this;
    return { scope, cache: await Cache.open({}, scope.signal), progress: () => undefined };
  }

  get home() {
    return join(this.scope.folder, 'home');
  }

  /** A shell command that formats the storage once, and becomes the broker. */
  command(appender, selectorLevel) {
    const layout = (name) => ({
      [`appender.${name}.name`]: name,
      [`appender.${name}.layout.type`]: 'PatternLayout',
      [`appender.${name}.layout.pattern`]: '[%d] %p %m (%c)%n',
    });
    const appenders = {
      console: { 'appender.console.type': 'Console' },
      file: {
        'appender.file.type': 'RollingFile',
        'appender.file.fileName': 'server.log',
        'appender.file.filePattern': 'server.log.%i',
        'appender.file.policy.type': 'OnStartupTriggeringPolicy',
      },
    };
    const logging = {
      ...appenders[appender],
      ...layout(appender),
      'rootLogger.level': 'INFO',
      'rootLogger.appenderRef.main.ref': appender,
      'logger.selector.name': 'org.apache.kafka.common.network.Selector',
      'logger.selector.level': selectorLevel,
    };
    writeFileSync(join(this.home, 'log4j2.properties'), formatProperties(logging));
    const java = `java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx512m \
      -Dlog4j2.configurationFile=log4j2.properties -cp '${this.jars}/*'`;
    const format = 'kafka.tools.StorageTool format -t AAAAAAAAAAAAAAAAAAAAQQ -c server.properties';
    return `cd ${this.home} && { [ -d metadata ] || ${java} ${format}; } &&
      exec ${java} kafka.Kafka server.properties`;
  }

  start(selectorLevel) {
    const command = ['-c', this.command('file', selectorLevel)];
    const tag = `${this.scope.name}/broker`;
    this.scope.add({ kind: 'process', tag });
    this.process = launch('sh', command, tag, 'ignore');
  }

  async stop() {
    this.process.kill('SIGTERM');
    await once(this.process, 'close');
  }

  /** Gives the answer, or else the `WireError`. */
  async ask(request, listener = 'plaintext') {
    const { address, port, certificate } = this;
    const endpoint =
      listener === 'tls' ? { address, port: port + 1, certificate } : { address, port };
    const opening = Wire.open(endpoint, 60_000, this.scope.signal);
    return opening.then((wire) => request(wire).finally(() => wire.close())).catch(asWireError);
  }

  async untilServing() {
    const end = () => this.ask((wire) => wire.endOffset('orders', 0));
    await eventually(async () => typeof (await end()) === 'number', 'the partition');
  }

  async fill() {
    const topic = { name: 'orders', assignments: [[1]], config: { 'segment.bytes': String(MiB) } };
    const create = async () => !(await this.ask((wire) => wire.createTopic(topic)));
    await eventually(create, 'the broker');
    await this.untilServing();
    const filler = makeFiller(1, MiB);
    const failure = await this.ask(async (wire) => {
      for (let id = 0; id < 1600; id += 16) {
        await wire.produce('orders-0', encodeBatch(id, 16, 1024, filler), 1);
      }
    });
    assert.ifError(failure);
    for await (const batch of storedBatches(join(this.volume.path, 'kafka', SEGMENT))) {
      if (batch.position <= BAD_BYTE) this.badOffsets = [batch.baseOffset, batch.nextOffset - 1];
    }
  }

  async breakBlock() {
    const { volume } = this;
    const file = join(volume.path, 'kafka', SEGMENT);
    const range = { start: BAD_BYTE, end: BAD_BYTE + 4096 };
    await volume.disk.inject({ kind: 'bad-blocks', ranges: await volume.locate(file, range) });
    const landed = () => volume.evict(file).then(() => volume.isUnreadable(file, range));
    await eventually(landed, 'the block to leave the page cache');
  }

  fetch(listener = 'plaintext', offset = 0) {
    return this.ask((wire) => wire.fetch('orders-0', offset, 131_072), listener);
  }
}
