import type { Lab } from '../lab/lab.ts';
import { watchLeaders } from '../lab/leader-watch.ts';
import { codeOf, messageOf, UserError } from '../model/errors.ts';
import { type FaultPlan, faults } from './catalog.ts';
import type { Heal, Injection } from './fault.ts';
import { resolveTarget } from './target.ts';

type Inject = (injection: Injection, plan: FaultPlan) => Promise<Heal>;

/** Puts faults into a lab, keeps them on record, and takes them out again. */
export class Injector {
  readonly #lab: Lab;
  readonly #active: { id: number; heal: Heal }[] = [];
  #count = 0;

  constructor(lab: Lab) {
    this.#lab = lab;
  }

  get hasInjected(): boolean {
    return this.#count > 0;
  }

  get isActive(): boolean {
    return this.#active.length > 0;
  }

  /** Gives what was done, in words. */
  async inject(plan: FaultPlan): Promise<string> {
    const lab = this.#lab;
    const { node, partition } = await resolveTarget(lab, plan);
    if (this.#count === 0) await watchLeaders(lab);
    const id = ++this.#count;
    let text = '';
    const injection: Injection = {
      id,
      lab,
      node,
      partition,
      announce: (announcement) => {
        text = announcement.text;
        lab.emit({ type: 'fault', id, fault: plan.fault, broker: node.id, ...announcement });
      },
      fired: (evidence) => lab.emit({ type: 'fault-fired', id, text: evidence }),
    };
    const type = faults.find(({ options }) => options.shape.fault.value === plan.fault);
    const heal = await (type?.inject as Inject)(injection, plan).catch((error: unknown) => {
      if (text !== '') lab.emit({ type: 'fault-healed', id });
      if (!['EIO', 'EROFS', 'ENOSPC'].includes(codeOf(error) ?? '')) throw error;
      const message = `An earlier fault is in the way of ${plan.fault}: ${messageOf(error)}`;
      throw new UserError(message, 'Heal first, or aim at another file or node.');
    });
    this.#active.push({ id, heal });
    return text;
  }

  /** Heals every fault and restarts what they brought down. Says whether the cluster recovered. */
  async healAll(): Promise<boolean> {
    const lab = this.#lab;
    // The broker gets its chance to look again at the bad disk, and to report it, first.
    await lab.settle();
    const blocked: Heal[] = [];
    for (const { id, heal } of this.#active.splice(0).reverse()) {
      // Mending a disk can mean restarting its broker, and that harm is not the fault's.
      lab.emit({ type: 'fault-healed', id });
      await heal().catch(() => blocked.push(heal));
    }
    // Only now is every disk sound. A fault in a file can have been waiting for its file system.
    for (const { volume } of lab.nodes.flatMap(({ logDirs }) => logDirs)) {
      if (volume.needsRemount) await volume.remount();
    }
    for (const heal of blocked) await heal();
    return lab.recover();
  }
}
