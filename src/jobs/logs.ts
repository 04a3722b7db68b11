import { open } from 'node:fs/promises';
import { classify } from '../logs/classify.ts';
import { LogParser } from '../logs/parser.ts';
import type { LogReport } from '../model/log-report.ts';

export async function scanLogs(files: readonly string[]): Promise<LogReport> {
  const report: LogReport = { format: 1, records: 0, findings: [] };
  const parser = new LogParser((record) => {
    report.records++;
    const { cause, label } = classify(record);
    if (label === 'other' && cause === 'none') return;
    const finding = report.findings.find((f) => f.cause === cause && f.label === label);
    if (finding) finding.count++;
    else report.findings.push({ cause, label, count: 1 });
  });
  for (const file of files) {
    for await (const line of (await open(file)).readLines()) parser.push(line);
    parser.flush();
  }
  return report;
}
