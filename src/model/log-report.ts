import type { Cause, LogLabel } from './log.ts';

export interface LogReport {
  format: 1;
  records: number;
  findings: { cause: Cause; label: LogLabel; count: number }[];
}
