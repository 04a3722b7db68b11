import { resolve } from 'node:path';
import type { Properties } from '../lab/properties.ts';
import { UserError } from '../model/errors.ts';
import type { Listener, NodeInfo, Role } from '../model/events.ts';

export interface BrokerSettings extends Omit<NodeInfo, 'logDirs'> {
  /** As the broker sees them. The metadata directory is among them. */
  logDirs: string[];
}

const list = (value: string = ''): string[] => value.match(/[^,\s](?:[^,]*[^,\s])?/g) ?? [];

/** What a watch needs of a server.properties, with Kafka's defaults. Nothing else is kept. */
export function brokerSettings(properties: Properties, cwd: string): BrokerSettings {
  const upper = (key: string): string[] => list(properties[key]?.toUpperCase());
  const protocols = new Map(
    upper('listener.security.protocol.map').map(
      (pair) => pair.split(/\s*:\s*/) as [string, string],
    ),
  );
  const controllers = upper('controller.listener.names');
  const [interBroker] = [
    ...upper('inter.broker.listener.name'),
    ...upper('security.inter.broker.protocol'),
  ];
  const urls = list(properties.listeners ?? 'PLAINTEXT://:9092').map(parseListener);
  const serving = urls.filter(({ key }) => !controllers.includes(key));
  const roleOf = (key: string): Role => {
    if (controllers.includes(key)) return 'controller';
    return key === interBroker && serving.length > 1 ? 'replication' : 'client';
  };
  const listeners = urls.map(({ key, port }): Listener => ({
    name: /^(SASL_)?SSL$/.test(protocols.get(key) ?? key) ? 'tls' : 'plaintext',
    role: roleOf(key),
    port,
  }));
  const dirs = [
    ...list(properties['log.dirs'] ?? properties['log.dir'] ?? '/tmp/kafka-logs'),
    ...list(properties['metadata.log.dir']),
  ];
  const roles = list(properties['process.roles'] ?? 'broker');
  return {
    id: Number(properties['node.id'] ?? properties['broker.id']) || 0,
    roles: (['broker', 'controller'] as const).filter((role) => roles.includes(role)),
    address: urls[0]?.host || '0.0.0.0',
    listeners,
    logDirs: [...new Set(dirs.map((dir) => resolve(cwd, dir)))],
  };
}

function parseListener(url: string): { key: string; host: string; port: number } {
  const [, key, host = '', port] = /^(.+):\/\/(.*):(\d+)$/.exec(url) ?? [];
  if (key !== undefined) return { key: key.toUpperCase(), host, port: Number(port) };
  throw new UserError(
    `The broker's settings give no port for the listener "${url}".`,
    'Write its listeners and log.dirs out in a file, and name that with --server-props.',
  );
}
