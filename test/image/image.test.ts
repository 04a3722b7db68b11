import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { prepareImageBuild } from '../../src/lab/image-build.ts';
import { holdsRelease } from '../../src/lab/image-stock.ts';
import { releaseJars } from '../../src/lab/maven.ts';
import { openSite } from '../../src/lab/site.ts';
import { assertRefused, json, scratch, sendfault } from '../support/cli.ts';
import { unpacked } from '../support/debian.ts';
import { verdictsOf } from '../support/verdicts.ts';

const LIBS = '/opt/kafka/libs';

describe('--kafka image:REF', () => {
  const built = [];
  let site, official, clients;

  async function build(dockerfile, context = scratch()) {
    const name = `sendfault-test:${site.scope.name}-${built.length}`;
    writeFileSync(join(context, 'Dockerfile'), dockerfile);
    const options = { t: name, networkmode: 'host', forcerm: true };
    const log = await text(
      await site.engine.docker.buildImage(
        { context, src: readdirSync(context) },
        { ...options, buildargs: { BASE: site.jvm.image } },
      ),
    );
    assert.doesNotMatch(log, /"errorDetail"/);
    built.unshift(name);
    return name;
  }

  const derive = (...lines) => build([`FROM ${official}`, ...lines].join('\n'));
  const prepare = (name, overlays = []) => prepareImageBuild(site, site.engine, name, overlays);

  before(async () => {
    site = await openSite({ cacheDir: process.env.SENDFAULT_CACHE });
    clients = `${LIBS}/kafka-clients-${site.build.version}.jar`;
    const context = scratch();
    const busybox = await unpacked(site.scope, 'bookworm', 'busybox-static');
    cpSync(join(busybox, 'bin/busybox'), join(context, 'busybox'));
    cpSync(await releaseJars(site, site.build.version), join(context, 'libs'), { recursive: true });
    official = await build(readFileSync(join(import.meta.dirname, 'Dockerfile')), context);
  });

  after(async () => {
    for (const name of built) await site.engine.docker.getImage(name).remove();
    await site.close();
  });

  it("gives the release's verdicts, whatever settings a user has baked into the image", async () => {
    const image = await derive(
      'ENV KAFKA_LOG_DIRS=/nowhere JAVA_TOOL_OPTIONS=-javaagent:/absent.jar',
      'RUN chmod 700 /home/appuser',
      'WORKDIR /home/appuser',
      'ENTRYPOINT ["/bin/false"]',
    );
    const inImage = await json(['run', '--kafka', `image:${image}`]);
    assert.deepEqual(inImage.kafka, { version: site.build.version, stock: true });
    assert.equal(inImage.status, 'known');
    assert.deepEqual(verdictsOf(inImage), verdictsOf(await json(['run'])));
  });

  it("runs the image's own Java", async () => {
    const java = '/opt/kafka/bin/java';
    const image = await derive(
      `RUN mkdir /opt/kafka/bin && printf '#!/bin/sh\\necho own java; exit 1' >${java} && chmod +x ${java}`,
      'ENV PATH=/opt/kafka/bin:$PATH',
    );
    const refusal = await sendfault(['run', 'client-reset', '--kafka', `image:${image}`]);
    assertRefused(refusal, /died while starting: own java/);
  });

  it('still takes it for a release when a plug-in is added', async () => {
    const image = await derive(`RUN cp ${LIBS}/jopt-simple-*.jar ${LIBS}/plug-in.jar`);
    const { stock, classPath } = await prepare(image);
    assert.equal(stock, true);
    assert.ok(classPath.includes(`${LIBS}/plug-in.jar`));
  });

  it("takes it for the user's own build when a broker's class may differ", async () => {
    const changed = await prepare(await derive(`RUN echo >>${clients}`));
    const shadowed = await prepare(await derive(`RUN cp ${clients} ${LIBS}/a-patch.jar`));
    const ahead = await prepare(await derive('ENV CLASSPATH=/patches/*'));
    const overlaid = await prepare(official, [
      join(await releaseJars(site, site.build.version), clients.slice(LIBS.length)),
    ]);
    const builds = [changed, shadowed, ahead, overlaid];
    assert.deepEqual(
      builds.map(({ stock }) => stock),
      [false, false, false, false],
    );
    assert.deepEqual([ahead.classPath[0], overlaid.classPath[0]], ['/patches/*', '/overlay/0.jar']);
  });

  it("trusts other jars only from Apache's own repository", async () => {
    const jars = [{ name: 'kafka-patch.jar', sha256: '', hasBrokerClasses: true }];
    const from = (digest) => holdsRelease(site, { digests: [digest] }, site.build.version, jars);
    assert.equal(await from('apache/kafka@sha256:00'), true);
    assert.equal(await from('example/apache/kafka@sha256:00'), false);
  });

  it('says what an image lacks', async () => {
    const lacking = {
      'ENV PATH=/opt/busybox': /it has no java/,
      'ENV PATH=/nowhere': /cannot run a broker.*"sh"/,
      [`RUN rm -r ${LIBS}`]: /cannot run a broker.*\/opt\/kafka\/libs/,
      [`RUN chmod 600 ${clients}`]: /kafka-clients.*Permission denied/,
      [`RUN rm ${LIBS}/kafka_2*`]: /holds no Kafka broker/,
    };
    for (const [line, message] of Object.entries(lacking)) {
      await assert.rejects(prepare(await derive(line)), { name: 'UserError', message });
    }
  });

  it('refuses a bad name, an image that cannot be pulled, and --java', async () => {
    const run = (...args) => sendfault(['run', '--kafka', ...args]);
    // A registry that has no image at all.
    const registry = createServer((_, response) => response.writeHead(404).end());
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    const absent = `image:127.0.0.1:${registry.address().port}/kafka`;
    assertRefused(await run(absent).finally(() => registry.close()), /Could not pull the image/);
    assertRefused(await run('image:'), /not the name of an image/);
    assertRefused(await run(`image:${official}`, '--java', '17'), /brings its own Java/);
  });
});
