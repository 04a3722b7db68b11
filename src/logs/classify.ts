import type { Diagnosis, LogRecord } from '../model/log.ts';
import { judge, sendsFile } from './judge.ts';
import { connectionIn, namesIn } from './names.ts';

/** What one record is really about, and what it names. */
export function classify(record: LogRecord): Diagnosis {
  const { rule, evidence, ...judgement } = judge(record);
  return {
    cause: rule?.cause ?? 'none',
    certain: rule?.doubt === undefined,
    ...judgement,
    connection: connectionIn(evidence),
    ...namesIn(evidence),
    sendPath: sendsFile(record),
  };
}
