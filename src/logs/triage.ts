import type { LogFinding, LogReport } from '../model/log-report.ts';
import type { Cause, LogRecord } from '../model/log.ts';
import { storageCauses } from '../model/log.ts';
import { Aftermath } from './aftermath.ts';
import { judge } from './judge.ts';
import { connectionIn, namesIn } from './names.ts';
import { quietLevels } from './routine.ts';
import { LogScanner } from './scanner.ts';
import type { Origin } from './source.ts';
import { Tally } from './tally.ts';

const gravity: readonly Cause[] = [...storageCauses, 'resource-limit', 'none', 'tls', 'network'];
const lists = ['files', 'partitions', 'directories'] as const;

/** Groups the records of any number of logs by their true cause. */
export class Triage {
  readonly #tallies = new Map<string, Tally>();
  #records = 0;
  #brokenRecords = 0;

  /** Reads one log. Returns whether Kafka wrote any of it. */
  async read(input: string, blocks: AsyncIterable<string> | Iterable<string>): Promise<boolean> {
    const aftermath = new Aftermath();
    let kafka = false;
    const scanner = new LogScanner((record, origin) => {
      kafka ||= origin.kafka;
      // Another container's full disk says nothing about the broker's.
      if (origin.kafka || origin.source === '') this.#add(record, origin, input, aftermath);
    });
    for await (const block of blocks) scanner.write(block);
    const { routineRecords, brokenRecords } = scanner.end();
    this.#records += routineRecords;
    this.#brokenRecords += brokenRecords;
    return kafka;
  }

  report(): LogReport {
    const findings = [...this.#tallies.values()].map(({ finding }) => finding).sort(gravestFirst);
    const cause = findings.find((finding) => finding.cause !== 'none')?.cause ?? 'none';
    return {
      format: 1,
      records: this.#records,
      brokenRecords: this.#brokenRecords,
      cause,
      findings,
    };
  }

  #add(record: LogRecord, { source, line }: Origin, input: string, aftermath: Aftermath): void {
    this.#records++;
    const judgement = judge(record);
    const { label, evidence } = judgement;
    let { rule } = judgement;
    if (rule === null) return;
    // Clients come and go by the million, and those records name no file.
    const everyday = ['network', 'tls'].includes(rule.cause) && quietLevels.includes(record.level);
    const names = everyday ? null : namesIn(evidence);
    if (names !== null && label === 'storage') {
      rule = aftermath.explain(rule, record, judgement, names, source);
    }
    const key = `${rule.cause} ${label}`;
    const tally = this.#tallies.get(key) ?? new Tally(rule.cause, label);
    this.#tallies.set(key, tally);
    tally.add(rule, record, judgement, input, line);
    tally.name('sources', source);
    for (const list of lists) for (const name of names?.[list] ?? []) tally.name(list, name);
    if (label === 'network' && storageCauses.includes(rule.cause)) {
      tally.name('peers', connectionIn(evidence)?.remoteAddress);
    }
  }
}

function gravestFirst(a: LogFinding, b: LogFinding): number {
  return rank(a) - rank(b) || b.count - a.count || a.label.localeCompare(b.label);
}

/** Among storage causes, a settled one explains a doubtful one better than the reverse. */
function rank({ cause, certain }: LogFinding): number {
  const place = gravity.indexOf(cause);
  return certain && storageCauses.includes(cause) ? place - gravity.length : place;
}
