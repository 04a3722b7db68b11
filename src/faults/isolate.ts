import { z } from 'zod';
import type { KafkaNode } from '../lab/node.ts';
import { requireAll } from '../lab/requirements.ts';
import { until } from '../model/wait.ts';
import { defineFault } from './fault.ts';
import { targetFields } from './target.ts';

/** Nodes send each other heartbeats and fetches more often than this. */
const FIRST_DROP_TIMEOUT_MS = 15_000;

export const isolate = defineFault(
  z
    .strictObject({ fault: z.literal('isolate'), ...targetFields })
    .describe(
      'The node and the other nodes cannot reach each other. Clients still reach them all.',
    ),

  async ({ lab, node, announce, fired }) => {
    const scope = lab.scope.child();
    const table = `sendfault_${scope.name.replaceAll('-', '_')}`;
    // Every connection comes from 127.0.0.1, so the sender is known by its uid. Each connection
    // loses the direction that carries its requests, and nothing else on loopback is touched.
    const cut = (from: KafkaNode, to: KafkaNode): string =>
      `meta skuid ${from.layout.uid} ip daddr ${to.layout.address} counter drop;`;
    const others = lab.nodes.filter((other) => other !== node);
    const rules = others.flatMap((other) => [cut(node, other), cut(other, node)]).join(' ');
    await requireAll(lab.site.options, ['partitions']);
    announce({ text: 'cut off from the other nodes', proof: 'own' });
    scope.add({ kind: 'packet-filter', table });
    const chain = `chain cut { type filter hook output priority 0; ${rules} }`;
    await scope.run('nft', ['--file', '-'], { input: `table ip ${table} {\n${chain}\n}\n` });

    const hasDropped = async (): Promise<boolean> =>
      /packets [1-9]/.test(await scope.run('nft', ['list', 'table', 'ip', table]));
    const patience = { timeoutMs: others.length > 0 ? FIRST_DROP_TIMEOUT_MS : 0, intervalMs: 50 };
    if (await until(hasDropped, { ...patience, signal: scope.signal }))
      fired('packets were dropped');
    return () => scope.close();
  },
);
