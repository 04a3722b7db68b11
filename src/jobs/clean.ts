import { reapDeadRuns, type Sweep } from '../host/leftovers.ts';
import { checkRoot } from '../lab/requirements.ts';

/** Removes what dead runs left behind. Live runs are not touched. */
export function clean(): Promise<Sweep> {
  checkRoot();
  return reapDeadRuns();
}
