// The process behind `sendfault up`. It gets its orders from that command, and then outlives it.
import { once } from 'node:events';
import type { LabOptions } from '../jobs/lab.ts';
import { type Answer, failure } from '../jobs/supervisor-protocol.ts';
import { supervise } from '../jobs/supervisor.ts';

export interface Orders {
  name: string;
  options: LabOptions;
}

export type News = { progress: string } | Answer;

const tell = (news: News): Promise<unknown> =>
  new Promise((resolve) => process.send?.(news, undefined, undefined, resolve));

const [{ name, options }] = (await once(process, 'message')) as [Orders];
const starting = new AbortController();
const abandon = (): void => starting.abort(new Error('The lab was abandoned while it started.'));
process.on('disconnect', abandon);

try {
  const progress = (text: string): void => void tell({ progress: text });
  const { lab, stopped } = await supervise(name, { ...options, progress, signal: starting.signal });
  process.off('disconnect', abandon);
  await tell({ value: lab });
  const signalled = Promise.race(['SIGTERM', 'SIGINT'].map((signal) => once(process, signal)));
  await Promise.race([stopped, signalled.then(() => lab.stop())]);
} catch (error) {
  await tell(failure(error));
}
process.exit();
