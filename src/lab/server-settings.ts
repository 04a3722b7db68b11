import type { Listener } from '../model/events.ts';
import type { NodeLayout } from './layout.ts';
import type { Properties } from './properties.ts';

/** Settings that name addresses, paths, credentials or plug-ins. None of the user's reach a broker. */
const withheld = new RegExp(
  [
    /^(advertised\.|listeners?\b|early\.start\.|inter\.broker\.|control\.plane\.|host\.name|port$)/,
    /^(broker\.id|reserved\.broker\.|node\.id|cluster\.id|process\.roles|zookeeper\.)/,
    /^controller\.(listener|quorum\.(voters|bootstrap|auto\.join))/,
    /^(log\.dirs?|metadata\.log\.dir|cordoned\.log\.dirs)$/,
    /^(ssl|sasl|security|delegation\.token|password|super|allow\.everyone)\./,
    /^(remote\.log\.|rsm\.|rlmm\.|config\.providers|confluent\.|max\.connections\.per\.ip\.over)/,
    /(\.class(\.name|\.path)?|\.reporters|\.assignors|bootstrap\.servers)$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** With more than the lab has brokers, no topic could be made or written. */
const replicaCounts = [
  'default.replication.factor',
  'min.insync.replicas',
  'offsets.topic.replication.factor',
  'transaction.state.log.replication.factor',
  'transaction.state.log.min.isr',
  'share.coordinator.state.topic.replication.factor',
  'share.coordinator.state.topic.min.isr',
];

/** Kafka's own replica counts, for capping, and sizes that suit a broker which lives for seconds. */
const defaults: Properties = {
  'offsets.topic.replication.factor': '3',
  'transaction.state.log.replication.factor': '3',
  'transaction.state.log.min.isr': '2',
  'offsets.topic.num.partitions': '3',
  'transaction.state.log.num.partitions': '3',
  'log.cleaner.dedupe.buffer.size': String(4 * 2 ** 20),
};

export interface Settings {
  properties: Properties;
  /** Keys of the user's that were replaced or dropped. */
  overridden: string[];
}

/** The user's settings outrank the scenario's, and the lab's own outrank both. */
export function serverSettings(
  node: NodeLayout,
  nodes: NodeLayout[],
  scenario: Properties,
  user: Properties,
): Settings {
  // A ${...} value needs a config provider, which would read the user's secrets.
  const allowed = Object.entries({ ...defaults, ...scenario, ...user }).filter(
    ([key, value]) => !withheld.test(key) && !value.includes('${'),
  );
  const properties = { ...Object.fromEntries(allowed), ...labSettings(node, nodes) };
  const brokers = nodes.filter(({ roles }) => roles.includes('broker')).length;
  for (const key of replicaCounts) {
    if (Number(properties[key]) > brokers) properties[key] = String(brokers);
  }
  const overridden = Object.keys(user).filter((key) => properties[key] !== user[key]);
  return { properties, overridden };
}

function listenerKey({ name, role }: Listener): string {
  return (role === 'client' ? name : role).toUpperCase();
}

function labSettings(node: NodeLayout, nodes: NodeLayout[]): Properties {
  const urls = (listeners: Listener[]): string =>
    listeners.map((one) => `${listenerKey(one)}://${node.address}:${one.port}`).join();
  const protocols = nodes
    .flatMap(({ listeners }) => listeners)
    .map((one) => `${listenerKey(one)}:${one.name === 'tls' ? 'SSL' : 'PLAINTEXT'}`);
  const voters = nodes.flatMap(({ id, address, listeners }) =>
    listeners
      .filter(({ role }) => role === 'controller')
      .map(({ port }) => `${id}@${address}:${port}`),
  );
  const brokerOnly = {
    'advertised.listeners': urls(node.listeners.filter(({ role }) => role !== 'controller')),
    'inter.broker.listener.name': 'REPLICATION',
  };
  return {
    'node.id': String(node.id),
    'process.roles': node.roles.join(),
    listeners: urls(node.listeners),
    'listener.security.protocol.map': [...new Set(protocols)].join(),
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': voters.join(),
    'log.dirs': node.logDirs.join() || node.metadataDir,
    'metadata.log.dir': node.metadataDir,
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': '/lab/identity.pem',
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': '/lab/certificate.pem',
    ...(node.roles.includes('broker') ? brokerOnly : {}),
  };
}
