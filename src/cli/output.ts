import type { Status } from '../model/results.ts';
import type { Case } from '../views/junit.ts';
import { sudoUser } from './environment.ts';
import { exitCodes } from './exit.ts';

export interface OutputOptions {
  json?: boolean;
  junit?: string;
}

export function printJson(document: unknown): void {
  console.log(JSON.stringify(document, null, 2));
}

/** Prints a job's result in the forms that were asked for, and sets the exit code by its status. */
export async function deliver(
  options: OutputOptions,
  result: { status: Status },
  text: string,
  suite: { name: string; cases: Case[] },
): Promise<void> {
  if (options.json) printJson(result);
  else console.log(text);
  process.exitCode = exitCodes[result.status];
  if (options.junit === undefined) return;
  const { junit } = await import('../views/junit.ts');
  const { writeOwnedFile } = await import('../history/run-folder.ts');
  await writeOwnedFile(options.junit, junit(suite.name, suite.cases), sudoUser());
}
