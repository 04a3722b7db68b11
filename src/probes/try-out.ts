import { Scope } from '../host/journal.ts';
import type { Machine } from '../host/machine.ts';
import { reserve } from '../host/reservation.ts';
import { UserError } from '../model/errors.ts';
import type { Emit } from '../model/events.ts';
import { withCleanUp } from '../model/wait.ts';
import { Tracer } from './tracer.ts';

const FIX =
  'Use a kernel with CONFIG_FTRACE_SYSCALLS that is not in lockdown, and full root privileges.' +
  ' To try another bpftrace, name it in SENDFAULT_BPFTRACE.';

/** Attaches the probes with no broker to watch, and says how their self-test went. */
export async function tryProbes(machine: Machine): Promise<string> {
  const outcome = { passed: false, text: '' };
  const emit: Emit = (event) => {
    if (event.type !== 'probes') return;
    outcome.passed = event.state === 'attached';
    outcome.text = event.text;
  };
  const scope = await Scope.open();
  await withCleanUp(
    () => Tracer.start(scope, { machine, traced: reserve(scope), brokers: () => [], emit }),
    () => scope.close(),
  ).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    outcome.text = error.message;
  });
  if (outcome.passed) return `passed, with ${outcome.text}`;
  throw new UserError(outcome.text, FIX);
}
