import reports, { type Builder } from 'junit-report-builder';
import type { Status } from '../model/results.ts';
import { printable } from '../model/text.ts';

export interface Case {
  name: string;
  status: Status;
  reasons: string[];
  seconds: number;
  details: string;
}

/** `known` is shown as skipped, and `inconclusive` as an error, so that neither looks like a pass. */
export function junit(suiteName: string, cases: Case[]): string {
  // The package's types describe its CommonJS build, where the default export is one level down.
  const builder = (reports as unknown as Builder).newBuilder();
  const suite = builder.testSuite().name(printable(suiteName));
  for (const { name, status, reasons, seconds, details } of cases) {
    const testCase = suite.testCase().className('sendfault').name(printable(name)).time(seconds);
    const why = printable(reasons.join('; '));
    testCase.standardOutput(printable(details));
    if (status === 'known') testCase.skipped();
    if (status === 'fail') testCase.failure(why);
    if (status === 'inconclusive') testCase.error(why);
  }
  return builder.build();
}
