import type { OtherContainer } from '../host/other-container.ts';
import { UserError } from '../model/errors.ts';
import { type BrokerProcess, inspectBroker, procLink, runningBrokers } from './broker-process.ts';

/** The broker that the user means, through its restarts. */
export interface Target {
  first: BrokerProcess;
  /** Looks once for the broker's next life. */
  next(): Promise<BrokerProcess | undefined>;
}

/** A process that has just started may be gone again, or not have its settings yet. */
async function inspectAll(pids: number[], serverProps?: string): Promise<BrokerProcess[]> {
  const found = await Promise.allSettled(pids.map((pid) => inspectBroker(pid, serverProps)));
  return found.flatMap((one) => (one.status === 'fulfilled' ? [one.value] : []));
}

/** Its next life is a new process with the same node id and a log directory in common. */
export async function processTarget(pid: number, serverProps?: string): Promise<Target> {
  const first = await inspectBroker(pid, serverProps);
  const others = runningBrokers();
  const paths = first.info.logDirs.map(({ path }) => path);
  const isSame = ({ info }: BrokerProcess): boolean =>
    info.id === first.info.id && info.logDirs.some(({ path }) => paths.includes(path));
  const next = async (): Promise<BrokerProcess | undefined> => {
    const newcomers = runningBrokers().filter((one) => !others.includes(one));
    return (await inspectAll(newcomers, serverProps)).find(isSame);
  };
  return { first, next };
}

export async function containerTarget(
  container: OtherContainer,
  serverProps?: string,
): Promise<Target> {
  const inside = async (): Promise<number[]> => {
    const mounts = procLink(await container.pid(), 'ns/mnt');
    return mounts === ''
      ? []
      : runningBrokers().filter((pid) => procLink(pid, 'ns/mnt') === mounts);
  };
  const [pid, ...more] = await inside();
  if (pid === undefined) {
    throw new UserError('No broker is running in that container.', 'Start it, or name another.');
  }
  if (more.length > 0) {
    const fix = `Choose one with --pid: ${[pid, ...more].join(', ')}.`;
    throw new UserError('Several brokers are running in that container.', fix);
  }
  const next = async (): Promise<BrokerProcess | undefined> =>
    (await inspectAll(await inside(), serverProps))[0];
  return { first: await inspectBroker(pid, serverProps), next };
}
