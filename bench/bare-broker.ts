import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { launch } from '../src/host/command.ts';
import { packageFile } from '../src/host/machine.ts';
import { findFreePorts, reserve } from '../src/host/reservation.ts';
import { makeIdentity } from '../src/lab/certificate.ts';
import { layOut, type NodeLayout, PORTS_PER_NODE } from '../src/lab/layout.ts';
import { STOCK_JVM } from '../src/lab/node-container.ts';
import { formatProperties } from '../src/lab/properties.ts';
import { serverSettings } from '../src/lab/server-settings.ts';
import { openSite } from '../src/lab/site.ts';
import { Scope } from '../src/host/journal.ts';
import { withCleanUp } from '../src/model/wait.ts';
import { clusterSchema } from '../src/scenarios/schema.ts';
import { seconds } from './benchmark.ts';

export const BARE_BROKER = 'a bare format and start of the same broker, with stock JVM flags';

/** The folder with the default release's jars. */
export async function defaultJars(): Promise<string> {
  const site = await openSite({});
  await site.close();
  const [mount] = site.build.mounts;
  return mount && 'folder' in mount ? mount.folder : '';
}

/** The very settings of a lab's broker, with its paths moved into the scope's folder. */
async function writeSettings(scope: Scope): Promise<string> {
  const reserved = reserve(scope);
  const cluster = clusterSchema.parse({});
  const port = await findFreePorts(reserved.address(1), PORTS_PER_NODE);
  const nodes = layOut({ ...cluster, diskBytes: 0 }, reserved, port);
  const { properties } = serverSettings(nodes[0] as NodeLayout, nodes, {}, {});
  const { certificate, privateKey } = await makeIdentity([reserved.address(1)]);
  const path = (name: string): string => join(scope.folder, 'lab', name);
  await mkdir(path(''));
  await writeFile(path('identity.pem'), privateKey + certificate);
  await writeFile(path('certificate.pem'), certificate);
  const moved = formatProperties(properties).replaceAll('= /', `= ${scope.folder}/`);
  await writeFile(path('server.properties'), moved);
  return path('server.properties');
}

/** Times the least that any test of Kafka must do: no container, disk, probe or client. */
export async function timeBareBroker(jars: string): Promise<number> {
  const scope = await Scope.open();
  return withCleanUp(
    async () => {
      const config = await writeSettings(scope);
      const logging = `-Dlog4j2.configurationFile=${packageFile('docker/log4j2.properties')}`;
      const java = [...STOCK_JVM, logging, '-cp', `${jars}/*`];
      const format = ['format', '-t', 'AAAAAAAAAAAAAAAAAAAAAg', '-c', config];
      return seconds(async () => {
        await scope.run('java', [...java, 'kafka.tools.StorageTool', ...format]);
        const args = [...java, 'kafka.Kafka', config];
        const { stdout } = launch('java', args, scope.commandTag, ['ignore', 'pipe', 'inherit']);
        for await (const line of stdout ? createInterface(stdout) : []) {
          if (line.includes('Kafka Server started')) return;
        }
        throw new Error('The bare broker did not start.');
      });
    },
    () => scope.close(),
  );
}
