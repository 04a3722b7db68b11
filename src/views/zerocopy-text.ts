import { formatCount, printable } from '../model/text.ts';
import { formatBytes } from '../model/units.ts';
import type { Cost, ExplainResult, ListenerReport, ZeroCopyResult } from '../model/zerocopy.ts';
import { highlight, markdownSections, markdownTable, markdownText, table } from './style.ts';

const LOOPBACK_NOTE =
  'Loopback has no NIC, so wall time and MiB/s promise nothing about a network.';

export function listenerTitle({ name, role }: ListenerReport): string {
  return role === 'client' ? name : `${role} (${name})`;
}

function gateRows({ listeners }: ZeroCopyResult): string[][] {
  return [
    ['listener', 'records', 'by sendfile', 'ratio', 'expected', 'copied by', 'result'],
    ...listeners.map((one) => [
      listenerTitle(one),
      one.recordBytes === null ? '-' : formatBytes(one.recordBytes),
      formatBytes(one.sendfileBytes),
      one.ratio?.toFixed(3) ?? '-',
      one.expected ?? '-',
      one.copyPath ?? '-',
      one.expected === null ? '-' : one.status,
    ]),
  ];
}

function costRow(name: string, cost: Cost): string[] {
  const { cpuSecondsPerGiB: cpu, cpuSpread, mibPerSecondSpread: speeds } = cost;
  const total = (cpu.user + cpu.system).toFixed(2);
  return [
    `${name}, ${cost.cache}`,
    cpu.user.toFixed(2),
    cpu.system.toFixed(2),
    `${total} (${cpuSpread.min.toFixed(2)}-${cpuSpread.max.toFixed(2)})`,
    `${formatCount(cost.mibPerSecond)} (${formatCount(speeds.min)}-${formatCount(speeds.max)})`,
    `${((cost.diskBytes / cost.recordBytes) * 100).toFixed(0)}%`,
  ];
}

function costRows({ listeners }: ZeroCopyResult): string[][] {
  const rows = listeners.flatMap(({ name, costs }) => costs.map((cost) => costRow(name, cost)));
  const header = ['CPU s per GiB', 'user', 'system', 'total (range)', 'MiB/s (range)', 'from disk'];
  return rows.length > 0 ? [header, ...rows] : [];
}

function callNotes({ listeners }: ZeroCopyResult): string[] {
  return listeners.flatMap(({ name, syscallsPerMiB, sendfileMicroseconds: us }) => {
    if (syscallsPerMiB === null) return [];
    const latency =
      us && `; sendfile p50 under ${formatCount(us.p50)} us, p99 under ${formatCount(us.p99)} us`;
    return [`${name}: ${formatCount(syscallsPerMiB)} syscalls per MiB${latency ?? ''}`];
  });
}

function planningNotes({ listeners: [plaintext, tls] }: ZeroCopyResult): string[] {
  const figures = (plaintext?.costs ?? []).map(({ cache, coresPerGbit }, index) => {
    const withTls = tls?.costs[index]?.coresPerGbit ?? NaN;
    const both = `plaintext ${coresPerGbit.toFixed(3)}, TLS ${withTls.toFixed(3)}`;
    return `Cores per Gbit/s fetched, ${cache} cache: ${both} (${(withTls / coresPerGbit).toFixed(1)}x)`;
  });
  return figures.length > 0 ? [LOOPBACK_NOTE, ...figures] : [];
}

function headline({ status, kafka, minRatio }: ZeroCopyResult): string {
  const build = `Kafka ${kafka.version}${kafka.stock ? '' : ' (your build)'}`;
  if (status === 'pass')
    return `${build} sends plaintext records by sendfile (at least ${minRatio})`;
  return `${build} ${status === 'fail' ? 'fails the zero-copy gate' : 'could not be judged'}`;
}

export function zeroCopyText(result: ZeroCopyResult, colour: boolean): string {
  const { status, reasons, overridden, runDir } = result;
  const sections = [
    table(gateRows(result), [1, 2, 3]),
    table(costRows(result), [1, 2, 3, 4, 5]),
    callNotes(result),
    [
      ...(overridden.length > 0 ? [`The lab overrode: ${overridden.join(', ')}`] : []),
      `Evidence: ${runDir}`,
    ].map(printable),
    [
      `${highlight(status, colour)}  ${printable(headline(result))}`,
      ...reasons.map((why) => `  ${printable(why)}`),
    ],
    planningNotes(result),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}

export function zeroCopyMarkdown(result: ZeroCopyResult): string {
  const bullets = (lines: string[]): string[] => lines.map((line) => `- ${markdownText(line)}`);
  const costs = costRows(result);
  const sections = [
    [`### ${result.status.toUpperCase()}: ${markdownText(headline(result))}`],
    bullets(result.reasons),
    markdownTable(gateRows(result)),
    costs.length > 0 ? markdownTable(costs) : [],
    bullets([...callNotes(result), ...planningNotes(result)]),
  ];
  return markdownSections(sections);
}

export function explainText({ methods, reasons }: ExplainResult): string {
  const rows = methods.map(({ method, secondsPerGiB: { wall, user, system }, callsPerGiB }) => [
    method,
    ...[wall, user, system].map((seconds) => seconds.toFixed(3)),
    Object.entries(callsPerGiB)
      .map(([name, count]) => `${formatCount(count)} ${name}`)
      .join(', '),
  ]);
  return [
    ...table([['seconds per GiB', 'wall', 'user', 'system', 'calls per GiB'], ...rows], [1, 2, 3]),
    '',
    'A heap array costs four copies: page cache, direct buffer, array, direct buffer, socket.',
    'A direct buffer costs two. transferTo hands the cached pages to the socket, and copies none.',
    LOOPBACK_NOTE,
    ...reasons.map((reason) => `INCONCLUSIVE  ${reason}`),
  ].join('\n');
}
