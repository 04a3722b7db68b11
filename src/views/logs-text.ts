import type { LogFinding, LogNames, LogReason, LogReport } from '../model/log-report.ts';
import { storageCauses } from '../model/log.ts';
import { plural, printable } from '../model/text.ts';

const SHOWN_NAMES = 6;
const WIDTH = 100;
const INDENT = ' '.repeat(15);

const headings: Partial<Record<keyof LogNames, string>> = {
  sources: 'Written by',
  directories: 'Directories',
  partitions: 'Partitions',
  files: 'Files',
  peers: 'Peers',
};

export function logsText(report: LogReport): string {
  const { findings, brokenRecords } = report;
  const broken = `Warning: ${plural(brokenRecords, 'JSON record')} could not be parsed.`;
  const parts = [...findings.map(findingText), brokenRecords > 0 && broken, conclusion(report)];
  return printable(parts.filter(Boolean).join('\n\n'));
}

function conclusion({ records, cause, findings }: LogReport): string {
  const read = plural(records, 'record');
  if (storageCauses.includes(cause)) {
    return findings[0]?.certain
      ? `Storage fault in ${read}: ${cause}.`
      : `Likely storage fault in ${read}: ${cause}. The log cannot settle the cause.`;
  }
  const lines = [`No storage cause in ${read}.`];
  if (findings.some((finding) => finding.directoryFailed)) {
    lines.push('A log directory failed all the same, and stays offline until a restart.');
  }
  lines.push(
    'That does not clear the disk: a read error in a fetch may be logged only at DEBUG, or not at all.',
    '"sendfault watch" sees such errors in the kernel.',
  );
  return lines.join('\n');
}

function findingText(finding: LogFinding): string {
  const { cause, label, count, errnos, levels, firstTime, lastTime } = finding;
  const title = cause === 'none' ? 'other cause' : cause;
  const detail = errnos.length > 0 ? ` (${errnos.join(', ')})` : '';
  const misfiled = storageCauses.includes(cause) && label !== 'storage';
  const lines = [
    `${title}${detail}${finding.certain ? '' : ', not certain'}: ${plural(count, 'record')}`,
    row('Logged as', `${label}, at ${levels.join(' and ')}${misfiled ? ': MISCLASSIFIED' : ''}`),
  ];
  if (firstTime !== null) {
    lines.push(row('Time', firstTime === lastTime ? firstTime : `${firstTime} to ${lastTime}`));
  }
  if (finding.directoryFailed) lines.push(row('Effect', 'a log directory went offline'));
  for (const [list, heading] of Object.entries(headings) as [keyof LogNames, string][]) {
    const names = finding[list];
    const more = names.length > SHOWN_NAMES ? ' and more' : '';
    if (names.length > 0) lines.push(row(heading, names.slice(0, SHOWN_NAMES).join(', ') + more));
  }
  if (misfiled && finding.files.length + finding.partitions.length === 0) {
    lines.push(row('Files', 'the broker names none; "sendfault watch" gets them from the kernel'));
  }
  return [...lines, ...finding.reasons.flatMap(reasonRows)].join('\n');
}

function reasonRows({ summary, count, doubt, nextStep, example }: LogReason): string[] {
  const quotes = [example.message];
  if (example.exception !== null && !example.message.includes(example.exception)) {
    quotes.push(example.exception);
  }
  return [
    row('What', `${summary} (${plural(count, 'record')})`),
    row('First at', `${example.input}:${example.line}`),
    ...quotes.filter(Boolean).map((quote) => row('', `> ${quote}`)),
    ...(doubt === null ? [] : [row('Unsettled', doubt)]),
    row('Next step', nextStep),
  ];
}

/** Wraps at spaces only, so that a path can be copied whole. */
function row(heading: string, text: string): string {
  const fits = new RegExp(String.raw`\S.{0,${WIDTH - INDENT.length - 1}}(?=\s|$)|\S+`, 'gs');
  const lines = text.replaceAll('\n', ' ').match(fits) ?? [];
  return `  ${heading}`.padEnd(INDENT.length) + lines.join(`\n${INDENT}`);
}
