import { chooseDisk, type DiskChoice } from '../disks/kinds.ts';
import { faults } from '../faults/catalog.ts';
import type { DiskKind } from '../model/results.ts';
import type { Scenario } from './schema.ts';

/** The disk that a scenario runs on. It throws if the one wanted cannot give its faults. */
export function diskFor({ name, steps }: Scenario, wanted: DiskChoice = 'auto'): Promise<DiskKind> {
  const injected = steps.flatMap((step) => step.together ?? step).map((one) => one.inject?.fault);
  const needs = faults
    .filter(({ options }) => injected.includes(options.shape.fault.value))
    .flatMap(({ diskFaults }) => diskFaults);
  return chooseDisk(wanted, `The scenario ${name}`, needs);
}
