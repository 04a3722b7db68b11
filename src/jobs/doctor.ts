import { installPackages } from '../host/apt.ts';
import type { Machine } from '../host/machine.ts';
import { type Requirement, requirements } from '../lab/requirements.ts';
import { UserError } from '../model/errors.ts';
import type { Progress } from '../model/wait.ts';

export interface Checkup {
  name: string;
  neededFor: string;
  ok: boolean;
  /** What was found, or what is wrong. */
  text: string;
  fix: string | null;
  /** Debian packages that would fix it. */
  packages: string[];
}

/** Checks everything that sendfault can need of this machine. It changes nothing. */
export function doctor(machine: Machine = {}): Promise<Checkup[]> {
  return examine(machine, requirements);
}

function examine(machine: Machine, wanted: Requirement[]): Promise<Checkup[]> {
  return Promise.all(
    wanted.map(async (requirement): Promise<Checkup> => {
      const { name, neededFor, packages = [] } = requirement;
      try {
        const text = await requirement.check(machine, true);
        return { name, neededFor, ok: true, text, fix: null, packages: [] };
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        const installable = error.message.includes('not installed') ? packages : [];
        return {
          name,
          neededFor,
          ok: false,
          text: error.message,
          fix: error.fix,
          packages: installable,
        };
      }
    }),
  );
}

export async function missingPackages(machine: Machine): Promise<string[]> {
  const installable = requirements.filter(({ packages }) => packages);
  return (await examine(machine, installable)).flatMap(({ packages }) => packages);
}

/** Installs the packages that the machine lacks. It starts and enables no service. */
export async function installMissing(machine: Machine, progress: Progress): Promise<void> {
  await installPackages(await missingPackages(machine), progress);
}
