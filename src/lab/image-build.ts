import { runContainer } from '../host/container.ts';
import type { Engine } from '../host/engine.ts';
import { findImage, type ImageFacts, pullImage } from '../host/images.ts';
import type { Scope } from '../host/journal.ts';
import { UserError } from '../model/errors.ts';
import { withCleanUp } from '../model/wait.ts';
import { brokerVersion, type Build, isRuntimeJar } from './build.ts';
import { holdsRelease, type ImageJar } from './image-stock.ts';
import type { Downloader } from './maven.ts';
import { prepareOverlays } from './overlays.ts';

export const IMAGE_PREFIX = 'image:';

const LIBS = '/opt/kafka/libs';
const NOBODY = 65_534;
const LAYOUT_FIX = `Use apache/kafka or an image built on it: sh and java on its PATH, and jars in ${LIBS} that any user can read.`;

// A jar lists its entries in plain text, so grep finds those with classes of the broker's packages.
// The official image's grep is busybox's, which sees nothing of a line past a zero byte.
const SURVEY = `set -e
  command -v java >/dev/null || { echo 'it has no java' >&2; exit 1; }
  cd ${LIBS}
  sha256sum *.jar
  for jar in *.jar; do
    if tr -d '\\000' <"$jar" | grep -qE 'kafka/(common|storage|server|log|network|raft)/'; then
      echo "$jar"
    fi
  done`;

/** The jars of an image, to be run in that image by its own Java. Its start script is not used. */
export async function prepareImageBuild(
  downloader: Downloader,
  engine: Engine,
  reference: string,
  overlays: readonly string[],
): Promise<Build> {
  const { scope } = downloader;
  const overlaid = await prepareOverlays(scope, overlays);
  const image = await obtain(downloader, engine, reference);
  const jars = await survey(scope, engine, reference, image);
  const names = jars.map(({ name }) => name);
  const version = brokerVersion(`The image ${reference}`, names);
  // Kafka's own scripts put this variable ahead of the jars, so images use it for patches.
  const variable = image.env.find((entry) => entry.startsWith('CLASSPATH=')) ?? '';
  const added = variable.slice('CLASSPATH='.length).split(':').filter(Boolean);
  const first = [...overlaid.map(({ target }) => target), ...added];
  return {
    version,
    stock: first.length === 0 && (await holdsRelease(downloader, image, version, jars)),
    classPath: [...first, ...names.map((name) => `${LIBS}/${name}`)],
    mounts: overlaid,
    image: image.id,
  };
}

async function obtain(
  downloader: Downloader,
  engine: Engine,
  reference: string,
): Promise<ImageFacts> {
  if (!/^[a-z0-9][\w.:/@-]*$/.test(reference)) {
    const fix = 'Write it as in: --kafka image:apache/kafka:4.3.1';
    throw new UserError(`"${reference}" is not the name of an image.`, fix);
  }
  const image = await findImage(engine, reference);
  if (image) return image;
  downloader.progress(`Pulling ${reference}`);
  await pullImage(engine, reference);
  return obtain(downloader, engine, reference);
}

/** Looks as a broker will: under a uid that owns nothing in the image. */
async function survey(
  scope: Scope,
  engine: Engine,
  reference: string,
  { id }: ImageFacts,
): Promise<ImageJar[]> {
  const unfit = (why: string): UserError =>
    new UserError(`The image ${reference} cannot run a broker: ${why.trim()}`, LAYOUT_FIX);
  const spec = {
    name: 'survey',
    image: id,
    uid: NOBODY,
    mounts: [],
    command: ['sh', '-c', SURVEY],
  };
  const own = scope.child();
  const { exitCode, stdout, stderr } = await withCleanUp(
    () => runContainer(own, engine, spec),
    () => own.close(),
  ).catch((error: unknown) => {
    throw error instanceof UserError ? unfit(error.message) : error;
  });
  if (exitCode !== 0) throw unfit(stderr.split('\n')[0] || `sh exited with ${exitCode}`);
  const lines = stdout.split('\n');
  return [...stdout.matchAll(/^([0-9a-f]{64}) {2}(.+)$/gm)]
    .map(([, sha256 = '', name = '']) => ({ name, sha256, hasBrokerClasses: lines.includes(name) }))
    .filter(({ name }) => isRuntimeJar(name));
}
