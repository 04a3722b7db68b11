import { connect } from 'node:net';
import { codeOf, UserError } from '../model/errors.ts';
import type { LabInfo } from '../model/lab.ts';
import { type Lab, labHandle } from './lab-handle.ts';
import {
  type Answer,
  DEFAULT_LAB,
  readJson,
  type Request,
  socketOf,
  unwrap,
} from './supervisor-protocol.ts';

/** Reaches a lab that `sendfault up` started. */
export async function attachLab(name: string = DEFAULT_LAB): Promise<Lab> {
  return labHandle(await ask<LabInfo>(name, 'info'), {
    perform: (step, set = []) => ask(name, 'perform', step, set),
    verdicts: () => ask(name, 'verdicts'),
    stop: () => ask(name, 'stop'),
  });
}

async function ask<T>(
  name: string,
  operation: Request['operation'],
  ...args: unknown[]
): Promise<T> {
  const socket = connect(socketOf(name)).end(JSON.stringify({ operation, args } satisfies Request));
  const answer = await readJson<Answer>(socket).catch((error: unknown) => {
    if (codeOf(error) === 'EACCES')
      throw new UserError('Only root can reach a lab.', 'Run it with sudo.');
    const option = name === DEFAULT_LAB ? '' : ` --lab ${name}`;
    throw new UserError(
      `The lab "${name}" is not up.`,
      `Start it with: sudo sendfault up${option}`,
    );
  });
  return unwrap<T>(answer);
}
