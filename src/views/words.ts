import type { IncidentEvent, KernelErrorEvent } from '../model/events.ts';
import type { Connection } from '../model/log.ts';
import { partitionOf } from '../model/partitions.ts';
import type { Correlation, Finding } from '../model/results.ts';
import { formatCount } from '../model/text.ts';
import type { ViewState } from '../model/view.ts';
import { logText, reactions } from './run-text.ts';

// How the dashboard, the report and a watch's lines put evidence into words.

export type Fact = [label: string, text: string];

export function listenerText({ listener, role }: Pick<Finding, 'listener' | 'role'>): string {
  if (listener === null) return 'no listener';
  return role === null || role === 'client' ? listener : `${listener} ${role}`;
}

export function callText(error: Pick<Finding, 'syscall' | 'errno' | 'count'>): string {
  const { syscall, errno, count } = error;
  return `${syscall} ${errno}${count > 1 ? ` x${formatCount(count)}` : ''}`;
}

export function placeText(error: Pick<Finding, 'logDir' | 'file' | 'position'>): string {
  const { logDir, file, position } = error;
  const path = [logDir, file].filter((part) => part !== null).join('/');
  return position === null ? path : `${path} at byte ${formatCount(position)}`;
}

/** What the broker logged about a finding, and what it did. */
export function brokerText(finding: Finding): string {
  const { logLevel, note, reaction } = finding;
  const logged = logLevel === null ? (note ?? 'nothing logged') : logText(finding);
  return reaction === 'none' ? logged : `${logged}; ${reactions[reaction]}`;
}

export function incidentFacts(incident: IncidentEvent): Fact[] {
  const { device, file, offsets, nextStep } = incident;
  const last = offsets?.last == null ? 'the end of the segment' : formatCount(offsets.last);
  return known([
    ['Device', device],
    ['File', placeText(incident)],
    ['Partition', partitionOf(file)],
    ['Offsets', offsets && `about ${formatCount(offsets.first)} to ${last}`],
    ['Next step', nextStep],
  ]);
}

/** Everything that is known of one kernel error, but for its stack trace. */
export function evidenceFacts(correlation: Correlation, state: ViewState): Fact[] {
  const { error, log, verdict, note } = correlation;
  const incident = state.incidents.findLast(
    ({ broker, logDir, file, position }) =>
      [broker, logDir, file, position].join() ===
      [error.broker, error.logDir, error.file, error.position].join(),
  );
  const delay = log && `${Math.round(log.t - error.t)} ms after the error`;
  const finding = state.judgement.findings.find((one) =>
    (['broker', 'listener', 'role', 'syscall', 'errno', 'file'] as const).every(
      (key) => one[key] === error[key],
    ),
  );
  return known([
    ['Verdict', note === null ? verdict : `${verdict}: ${note}`],
    ['Kernel', `${callText(error)} at ${new Date(error.t).toISOString()}`],
    ['Broker', `${error.broker}, ${listenerText(error)}`],
    ['Socket', error.connection && connectionText(error.connection)],
    ...(incident ? incidentFacts(incident) : placeFacts(error, state)),
    ['Clients', finding?.symptoms.join('; ')],
    ['Logged', log && `${log.record.level}, as ${log.diagnosis.label}, ${delay}`],
    ['Logger', log?.record.logger],
    ['Message', log?.record.message],
  ]);
}

function placeFacts(error: KernelErrorEvent, { brokers }: ViewState): Fact[] {
  const directories = brokers.find(({ id }) => id === error.broker)?.directories;
  return known([
    ['Device', directories?.find(({ path }) => path === error.logDir)?.device],
    ['File', placeText(error)],
    ['Partition', partitionOf(error.file)],
  ]);
}

function connectionText(ends: Connection): string {
  return `${ends.localAddress}:${ends.localPort}, peer ${ends.remoteAddress}:${ends.remotePort}`;
}

/** Leaves out the facts that have no text. */
export function known(facts: [label: string, text: string | null | undefined][]): Fact[] {
  return facts.filter((fact): fact is Fact => Boolean(fact[1]));
}
