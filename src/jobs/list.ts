import { faults } from '../faults/catalog.ts';
import { type BuiltIn, builtIns, loadScenarios } from '../scenarios/load.ts';

export interface ListedScenario extends BuiltIn {
  description: string;
}

export async function listScenarios(): Promise<ListedScenario[]> {
  const all = builtIns();
  const loaded = await loadScenarios(all.map(({ path }) => path));
  return all.map((builtIn, index) => ({
    ...builtIn,
    description: loaded[index]?.description ?? '',
  }));
}

export function listFaults(): { name: string; description: string; options: string[] }[] {
  return faults.map(({ options: { shape, description = '' } }) => ({
    name: shape.fault.value,
    description,
    options: Object.keys(shape).filter((key) => key !== 'fault'),
  }));
}
