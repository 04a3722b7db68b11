import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tryLock } from '../host/lock.ts';
import { checkRoot } from '../lab/requirements.ts';
import { UserError } from '../model/errors.ts';
import type { Lab } from './lab-handle.ts';
import { type LabOptions, startLab } from './lab.ts';
import {
  type Answer,
  failure,
  labFolder,
  readJson,
  type Request,
  socketOf,
} from './supervisor-protocol.ts';

/** Starts a lab and serves it on its socket. `stopped` resolves once a client has stopped it. */
export async function supervise(
  name: string,
  options: LabOptions,
): Promise<{ lab: Lab; stopped: Promise<unknown> }> {
  checkRoot();
  const [folder, path] = [labFolder(name), socketOf(name)];
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The lock is held until this process ends.
  if ((await tryLock(folder)) === null) {
    throw new UserError(
      `The lab "${name}" is up already.`,
      `Stop it with "sendfault down --lab ${name}", or choose another name with --lab.`,
    );
  }
  rmSync(path, { force: true });
  const lab = await startLab(options);

  const serve = async (socket: Socket): Promise<void> => {
    const { operation, args } = await readJson<Request>(socket);
    const operate = (): unknown =>
      operation === 'info' ? lab : (lab[operation] as (...given: unknown[]) => unknown)(...args);
    const answer: Answer = await Promise.resolve()
      .then(operate)
      .then((value) => ({ value }), failure);
    socket.end(JSON.stringify(answer));
    if (operation === 'stop') server.close();
  };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => undefined);
    serve(socket).catch(() => socket.destroy());
  });
  await once(server.listen(path), 'listening');
  return { lab, stopped: once(server, 'close') };
}
