import { appendFile } from 'node:fs/promises';
import { messageOf, UserError } from '../model/errors.ts';
import type { RunResult, Status } from '../model/results.ts';
import type { Case } from '../views/junit.ts';
import { stepSummaryPath, sudoUser, wantsColour } from './environment.ts';
import { exitCodes } from './exit.ts';

export interface OutputOptions {
  json?: boolean;
  junit?: string;
  markdown?: string;
}

export function printJson(document: unknown): void {
  console.log(JSON.stringify(document, null, 2));
}

/** Prints a job's result in the forms that were asked for, and sets the exit code by its status. */
export async function deliver(
  options: OutputOptions,
  result: { status: Status },
  text: string,
  suite?: { name: string; cases: Case[] },
): Promise<void> {
  if (options.json) printJson(result);
  else console.log(text);
  process.exitCode = exitCodes[result.status];
  if (options.junit === undefined || !suite) return;
  const { junit } = await import('../views/junit.ts');
  const { writeOwnedFile } = await import('../history/run-folder.ts');
  await writeOwnedFile(options.junit, junit(suite.name, suite.cases), sudoUser());
}

/** Writes the summary to --markdown, and adds it to the job's page on GitHub Actions. */
export async function deliverMarkdown(options: OutputOptions, markdown: string): Promise<void> {
  const { writeOwnedFile } = await import('../history/run-folder.ts');
  if (options.markdown !== undefined) await writeOwnedFile(options.markdown, markdown, sudoUser());
  const summary = stepSummaryPath();
  if (summary === undefined) return;
  await appendFile(summary, markdown).catch((error: unknown) => {
    throw new UserError(
      `Could not write ${summary}: ${messageOf(error)}`,
      'Check GITHUB_STEP_SUMMARY.',
    );
  });
}

export async function deliverRun(options: OutputOptions, result: RunResult): Promise<void> {
  const { runText, scenarioLines } = await import('../views/run-text.ts');
  const cases = result.scenarios.map((scenario) => ({
    ...scenario,
    details: scenarioLines(scenario, false).join('\n'),
  }));
  const suite = { name: `Kafka ${result.kafka.version}`, cases };
  await deliver(options, result, runText(result, wantsColour()), suite);
}
