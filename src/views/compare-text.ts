import {
  type CompareResult,
  type Outcome,
  type ScenarioComparison,
  sides,
} from '../model/comparison.ts';
import { formatCount, plural, printable } from '../model/text.ts';
import { highlight, markdownSections, markdownTable, markdownText, table } from './style.ts';

const headlines = {
  pass: 'head is no worse than base',
  fail: 'head is worse than base',
  inconclusive: 'the evidence does not settle it',
};

function scenarioRows(scenario: ScenarioComparison): string[][] {
  const row = (label: string, of: (outcome: Outcome) => string): string[] => [
    label,
    ...sides.map((side) => of(scenario[side]) || '-'),
  ];
  const places = [...new Set(sides.flatMap((side) => Object.keys(scenario[side].verdicts)))];
  return [
    row('kernel errors on files', (one) => formatCount(one.kernelErrors)),
    row('storage exceptions logged', (one) => formatCount(one.storageExceptions)),
    row('disconnects logged', (one) => formatCount(one.disconnects)),
    row('lines naming the file', (one) => formatCount(one.namingFile)),
    ...places.map((place) =>
      row(`verdict, ${place}`, (one) => one.verdicts[place]?.join(', ') ?? ''),
    ),
    ...places.map((place) =>
      row(`client impact, ${place}`, (one) => one.impact[place]?.join(', ') ?? ''),
    ),
    row('directory offline', (one) => (one.directoryOffline ? 'yes' : 'no')),
    row('after healing', (one) => one.damage.join(', ')),
  ].filter(([, base, head]) => base !== '-' || head !== '-');
}

/** One table a scenario, and one for the builds. Each starts with its header. */
function tables(result: CompareResult): string[][][] {
  const { scenarios, repeat, zeroCopy } = result;
  const times = repeat > 1 ? `, ${plural(repeat, 'run')}` : '';
  const buildOf = ({ kafka }: CompareResult['base']): string =>
    kafka.stock ? kafka.version : `${kafka.version}, changed`;
  const builds = [
    ['builds', ...sides],
    ['Kafka', ...sides.map((side) => buildOf(result[side]))],
    [
      'zero-copy ratio',
      ...sides.map((side) => zeroCopy[side].listeners[0]?.ratio?.toFixed(3) ?? '-'),
    ],
  ];
  return [
    builds,
    ...scenarios.map((one) => [[printable(one.name + times), ...sides], ...scenarioRows(one)]),
  ];
}

export function compareText(result: CompareResult, colour: boolean): string {
  const rows = tables(result).flatMap(([header = [], ...body]) => [
    header,
    ...body.map(([label, ...cells]) => [`  ${label}`, ...cells]),
    [],
  ]);
  return [
    ...table(rows).map(printable),
    `${highlight(result.status, colour)}  ${headlines[result.status]}`,
    ...result.reasons.map((reason) => `  ${printable(reason)}`),
    `Evidence: ${printable(result.runDir)}`,
  ].join('\n');
}

export function compareMarkdown(result: CompareResult): string {
  const sections = [
    [`### ${result.status.toUpperCase()}: ${headlines[result.status]}`],
    result.reasons.map((reason) => `- ${markdownText(reason)}`),
    ...tables(result).map(markdownTable),
  ];
  return markdownSections(sections);
}
