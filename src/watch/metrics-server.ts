import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UserError } from '../model/errors.ts';
import type { Metrics } from '../views/prometheus.ts';

const MAX_CONNECTIONS = 100;

export async function serveMetrics(
  metrics: Metrics,
  port: number,
  host: string = '127.0.0.1',
): Promise<{ url: string; close: () => void }> {
  // Node would take an empty host for every address.
  if (host === '') throw new UserError('The metrics host is empty.', 'Give it an address.');
  const server = createServer((request, response) => {
    if (request.url?.split('?')[0] !== '/metrics') {
      response.writeHead(404, { 'content-type': 'text/plain' }).end('Metrics are at /metrics\n');
      return;
    }
    response.setHeader('content-type', metrics.contentType);
    void metrics.text().then((text) => response.end(text));
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new UserError(
      `Cannot serve metrics on ${host}, port ${port}: ${messageOf(error)}`,
      'Choose another --metrics-port or --metrics-host.',
    );
  });
  const bound = server.address() as AddressInfo;
  const address = bound.family === 'IPv6' ? `[${bound.address}]` : bound.address;
  return {
    url: `http://${address}:${bound.port}/metrics`,
    close: () => server.close().closeAllConnections(),
  };
}
