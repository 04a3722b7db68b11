// Runs only if a run's owner dies. The shell that became this process holds the run's lock.
import { reap } from './leftovers.ts';

const [runId] = process.argv.slice(2);
if (runId) await reap(runId);
