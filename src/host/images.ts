import { createReadStream } from 'node:fs';
import { messageOf, UserError } from '../model/errors.ts';
import { type Engine, engineFailure, statusOf } from './engine.ts';

export interface ImageFacts {
  id: string;
  env: string[];
  /** `repository@digest` for each registry that it came from. */
  digests: string[];
}

export async function findImage({ docker }: Engine, name: string): Promise<ImageFacts | null> {
  try {
    const { Id, Config, RepoDigests } = await docker.getImage(name).inspect();
    return { id: Id, env: Config.Env ?? [], digests: RepoDigests ?? [] };
  } catch (error) {
    return statusOf(error) === 404 ? null : engineFailure(`inspect image ${name}`)(error);
  }
}

/** Makes an image of a root file system in a tar file. */
export async function importImage(engine: Engine, tar: string, name: string): Promise<void> {
  const [repo, tag] = name.split(':');
  const importing = engine.docker.importImage(createReadStream(tar), { repo, tag });
  await finish(engine, importing).catch(engineFailure(`import image ${name}`));
}

/** Takes in images as another engine exports them. */
export async function loadImage(engine: Engine, tar: NodeJS.ReadableStream): Promise<void> {
  await finish(engine, engine.docker.loadImage(tar)).catch(engineFailure('load an image'));
}

export async function pullImage(engine: Engine, name: string): Promise<void> {
  await finish(engine, engine.docker.pull(name)).catch((error: unknown) => {
    throw new UserError(
      `Could not pull the image ${name}: ${messageOf(error).trim()}`,
      'Check its name and your access to the registry, or load it into the engine yourself.',
    );
  });
}

async function finish({ docker }: Engine, started: Promise<NodeJS.ReadableStream>): Promise<void> {
  const stream = await started;
  await new Promise<void>((resolve, reject) => {
    // A failure part-way is only a line in the progress.
    docker.modem.followProgress(stream, (error, lines: { error?: string }[]) => {
      const failure = error?.message ?? lines.find((line) => line.error)?.error;
      if (failure === undefined) resolve();
      else reject(new Error(failure));
    });
  });
}
