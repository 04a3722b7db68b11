import type { FaultRequest } from '../faults/catalog.ts';
import type { LabInfo } from '../model/lab.ts';
import type { RunResult, ScenarioResult } from '../model/results.ts';
import type { StepRequest } from '../scenarios/schema.ts';

/** What a standing lab can be asked, in this process or over its socket. */
export interface LabOperations {
  /** Carries out any step of a scenario. `set` holds `path.to.key=value` changes to it. */
  perform(step: StepRequest, set?: string[]): Promise<void>;
  /** The verdicts so far. Records are read back only by `stop`. */
  verdicts(): Promise<ScenarioResult>;
  /** Heals, reads back what the lab's own producer wrote, and removes the lab. */
  stop(): Promise<RunResult>;
}

/** A running cluster on faultable disks, for your own clients. */
export interface Lab extends LabInfo, LabOperations, AsyncDisposable {
  /** Writes numbered records, which `stop` checks for. */
  produce(options?: StepRequest['produce']): Promise<void>;
  inject(fault: FaultRequest): Promise<void>;
  /** Heals every fault, and restarts the brokers that they brought down. */
  heal(): Promise<void>;
}

export function labHandle(info: LabInfo, operations: LabOperations): Lab {
  return {
    ...info,
    ...operations,
    produce: (options = {}) => operations.perform({ produce: options }),
    inject: (fault) => operations.perform({ inject: fault }),
    heal: () => operations.perform({ heal: {} }),
    [Symbol.asyncDispose]: async () => void (await operations.stop()),
  };
}
