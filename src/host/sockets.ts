import { readFile } from 'node:fs/promises';
import type { Connection } from '../model/log.ts';

export interface SocketQueues {
  /** Written by the local end, and not yet taken by its peer. */
  unsentBytes: number;
  /** Arrived at the local end, and not yet read. */
  unreadBytes: number;
}

function endpoint(address: string, port: number): string {
  const hex = Buffer.from(address.split('.').map(Number).reverse()).toString('hex');
  return `${hex}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
}

/** The kernel's queues for each IPv4 connection, or null for one that is not open. */
export async function socketQueues(connections: Connection[]): Promise<(SocketQueues | null)[]> {
  const table = await readFile('/proc/net/tcp', 'latin1');
  return connections.map(({ localAddress, localPort, remoteAddress, remotePort }) => {
    const ends = `${endpoint(localAddress, localPort)} ${endpoint(remoteAddress, remotePort)}`;
    const queues = new RegExp(`${ends} 01 (\\w+):(\\w+)`).exec(table);
    if (!queues) return null;
    const [, unsent = '', unread = ''] = queues;
    return { unsentBytes: parseInt(unsent, 16), unreadBytes: parseInt(unread, 16) };
  });
}
