import type { LogFinding, LogNames, LogReason } from '../model/log-report.ts';
import type { LogLabel, LogRecord } from '../model/log.ts';
import { shorten } from './draft.ts';
import type { Judgement } from './judge.ts';
import type { Rule } from './rules.ts';

const MAX_NAMES = 50;
const MAX_TEXT = 500;

/** Adds up the records of one finding, in bounded memory. */
export class Tally {
  readonly finding: LogFinding;
  readonly #reasons = new Map<Rule, LogReason>();

  constructor(cause: Rule['cause'], label: LogLabel) {
    this.finding = {
      ...{ cause, label, count: 0, certain: false, directoryFailed: false },
      ...{ firstTime: null, lastTime: null, errnos: [], levels: [] },
      ...{ files: [], partitions: [], directories: [], peers: [], sources: [], inputs: [] },
      ...{ truncated: [], reasons: [] },
    };
  }

  add(rule: Rule, record: LogRecord, judgement: Judgement, input: string, line: number): void {
    const { finding } = this;
    finding.count++;
    finding.certain ||= rule.doubt === undefined;
    finding.directoryFailed ||= judgement.directoryFailed;
    finding.firstTime ??= record.time;
    finding.lastTime = record.time ?? finding.lastTime;
    this.name('levels', record.level);
    this.name('errnos', judgement.errno);
    this.name('inputs', input);
    let reason = this.#reasons.get(rule);
    if (reason === undefined) {
      const { time, level } = record;
      const exception = judgement.exception === null ? null : kept(judgement.exception);
      const example = { input, line, time, level, message: kept(record.message), exception };
      const { summary, doubt = null, nextStep } = rule;
      reason = { summary, count: 0, doubt, nextStep, example };
      this.#reasons.set(rule, reason);
      finding.reasons.push(reason);
    }
    reason.count++;
  }

  name(list: keyof LogNames, name: string | null | undefined): void {
    const { [list]: names, truncated } = this.finding;
    if (!name || truncated.includes(list) || names.includes(shorten(name, MAX_TEXT))) return;
    if (names.length < MAX_NAMES) names.push(kept(name));
    else truncated.push(list);
  }
}

/** A short copy. A slice would keep the whole input block alive. */
function kept(text: string): string {
  return structuredClone(shorten(text, MAX_TEXT));
}
