import { existsSync, readdirSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { packageFile } from '../host/machine.ts';
import { readUserFile } from '../host/user-file.ts';
import { UserError } from '../model/errors.ts';
import { parsePartition } from '../model/partitions.ts';
import { parseChecked, type Source } from './document.ts';
import type { Misfit } from './misfit.ts';
import { type Scenario, type ScenarioDocument, scenarioSchema } from './schema.ts';
import { suggest } from './suggest.ts';

export const DEFAULT_SCENARIOS = ['unreadable-block', 'client-reset'];

export interface BuiltIn {
  name: string;
  suite: string;
  path: string;
}

/** A suite is a folder in scenarios/. */
export function builtIns(): BuiltIn[] {
  return readdirSync(packageFile('scenarios'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.includes('/') && file.endsWith('.yaml'))
    .sort()
    .map((file) => ({
      name: basename(file, '.yaml'),
      suite: file.slice(0, file.indexOf('/')),
      path: packageFile('scenarios', file),
    }));
}

/** Each of `wanted` is a scenario's name, a suite's name, or a file. */
export async function loadScenarios(
  wanted: readonly string[],
  overrides: readonly string[] = [],
): Promise<Scenario[]> {
  const paths = (wanted.length > 0 ? wanted : DEFAULT_SCENARIOS).flatMap(resolveName);
  const scenarios: Scenario[] = [];
  for (const path of paths) {
    const text = await readUserFile(path, 'scenario');
    scenarios.push(parseScenario(basename(path, extname(path)), { name: path, text, overrides }));
  }
  return scenarios;
}

export function parseScenario(name: string, source: Source): Scenario {
  return { name, ...parseChecked(source, scenarioSchema, checkMeaning) };
}

function resolveName(wanted: string): string[] {
  if (/[./]/.test(wanted)) return [wanted];
  const all = builtIns();
  const named = all.filter(({ name, suite }) => [name, suite].includes(wanted.toLowerCase()));
  if (named.length > 0) return named.map(({ path }) => path);
  if (existsSync(wanted)) return [wanted];
  const choices = [...new Set(all.flatMap(({ name, suite }) => [suite, name]))];
  throw new UserError(`There is no scenario or suite "${wanted}".`, suggest(wanted, choices));
}

/** Catches, before any broker starts, what the schema cannot. */
function checkMeaning({ cluster, topics, steps }: ScenarioDocument): Misfit | undefined {
  const names = Object.keys(topics);
  if (names.length === 0) return { path: ['topics'], problem: 'is empty', fix: 'Name a topic.' };
  for (const [name, { replicas }] of Object.entries(topics)) {
    if (replicas <= cluster.brokers) continue;
    const fix = `Set cluster.brokers to ${replicas}, or ask for fewer replicas.`;
    return { path: ['topics', name, 'replicas'], problem: 'more replicas than brokers', fix };
  }
  const actions = steps.flatMap((step, index) => {
    const inner = step.together?.map((one, n) => ({ one, path: ['steps', index, 'together', n] }));
    return inner ?? [{ one: step, path: ['steps', index] }];
  });
  for (const { one, path } of actions) {
    const [action = '', options] = Object.entries(one)[0] ?? [];
    const { partition, topic } = options as { partition?: string; topic?: string };
    if (topic !== undefined && !names.includes(topic)) {
      return {
        path: [...path, action, 'topic'],
        problem: 'no such topic',
        fix: suggest(topic, names),
      };
    }
    if (partition === undefined) continue;
    const parsed = parsePartition(partition);
    if (parsed.index < (topics[parsed.topic]?.partitions ?? 0)) continue;
    const last = names.map((name) => `${name}-${(topics[name]?.partitions ?? 1) - 1}`);
    const fix = suggest(partition, last);
    return { path: [...path, action, 'partition'], problem: 'no such partition', fix };
  }
  return undefined;
}
