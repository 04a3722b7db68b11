import { join } from 'node:path';
import { Overview } from '../checks/overview.ts';
import { readHistory, readRunFolder } from '../history/reader.ts';
import type { ReportSection } from '../model/view.ts';
import { reportPage } from '../views/report/page.ts';

/** Gives a run folder as one HTML page that needs no other file. */
export async function report(runDir: string): Promise<string> {
  const { info, results, folders } = await readRunFolder(runDir);
  const sections: ReportSection[] = [];
  for (const folder of folders) {
    const events = await readHistory(join(runDir, folder));
    const last = events.reduce((latest, { t }) => Math.max(latest, t), 0);
    const overview = new Overview(last - events.reduce((first, { t }) => Math.min(first, t), last));
    for (const event of events) overview.add(event);
    const result = results.find((one) => one.folder === folder) ?? null;
    sections.push({ folder, state: overview.state(), result });
  }
  return reportPage(info, sections);
}
