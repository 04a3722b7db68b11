import type { Reservation } from '../host/reservation.ts';
import type { Listener, ListenerName } from '../model/events.ts';
import type { Properties } from './properties.ts';

export interface ClusterSpec {
  brokers: number;
  /** Nodes that are only controllers. With 0, the first broker is the controller too. */
  controllers: number;
  /** For each broker. Each is a disk of its own. */
  logDirs: number;
  diskBytes: number;
  /** The protocol between brokers. */
  replication: ListenerName;
  /** Keeps the metadata log on a faultable disk, instead of a healthy one. */
  faultableMetadata: boolean;
  properties: Properties;
}

/** Where one node lives. Paths are those inside its container. */
export interface NodeLayout {
  id: number;
  roles: ('broker' | 'controller')[];
  uid: number;
  address: string;
  listeners: Listener[];
  logDirs: string[];
  metadataDir: string;
}

export const PORTS_PER_NODE = 4;

/** Brokers are numbered from 1, and controllers after them. */
export function layOut(spec: ClusterSpec, reserved: Reservation, firstPort: number): NodeLayout[] {
  const brokerListeners: Listener[] = [
    { name: 'plaintext', role: 'client', port: firstPort },
    { name: 'tls', role: 'client', port: firstPort + 1 },
    { name: spec.replication, role: 'replication', port: firstPort + 2 },
  ];
  const controllerListener: Listener = {
    name: 'plaintext',
    role: 'controller',
    port: firstPort + 3,
  };
  return Array.from({ length: spec.brokers + spec.controllers }, (_, index) => {
    const id = index + 1;
    const isBroker = id <= spec.brokers;
    const isController = spec.controllers === 0 ? id === 1 : !isBroker;
    const logDirs = Array.from({ length: spec.logDirs }, (__, dir) => `/disk${dir + 1}/kafka`);
    return {
      id,
      roles: [
        ...(isBroker ? ['broker' as const] : []),
        ...(isController ? ['controller' as const] : []),
      ],
      uid: reserved.firstUid + id,
      address: reserved.address(id),
      listeners: [
        ...(isBroker ? brokerListeners : []),
        ...(isController ? [controllerListener] : []),
      ].map((listener) => ({ ...listener })),
      logDirs: isBroker ? logDirs : [],
      metadataDir: spec.faultableMetadata ? '/disk0/metadata' : '/scratch/metadata',
    };
  });
}
