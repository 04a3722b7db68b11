import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { launch } from '../src/host/command.ts';
import { packageFile } from '../src/host/machine.ts';
import { findFreePorts, reserve } from '../src/host/reservation.ts';
import { STOCK_JVM } from '../src/lab/node-container.ts';
import { formatProperties } from '../src/lab/properties.ts';
import { openSite } from '../src/lab/site.ts';
import { Scope } from '../src/host/journal.ts';
import { withCleanUp } from '../src/model/wait.ts';
import { seconds } from './benchmark.ts';

export const BARE_BROKER = 'a bare format and start of the same broker, with stock JVM flags';

/** The folder with the default release's jars. */
export async function defaultJars(): Promise<string> {
  const site = await openSite({});
  await site.close();
  const [mount] = site.build.mounts;
  return mount && 'folder' in mount ? mount.folder : '';
}

/** Times the least that any test of Kafka must do: no container, disk, probe, TLS or client. */
export async function timeBareBroker(jars: string): Promise<number> {
  const scope = await Scope.open();
  return withCleanUp(
    async () => {
      const address = reserve(scope).address(1);
      const port = await findFreePorts(address, 2);
      const config = join(scope.folder, 'server.properties');
      const properties = {
        'node.id': '1',
        'process.roles': 'broker,controller',
        listeners: `PLAINTEXT://${address}:${port},CONTROLLER://${address}:${port + 1}`,
        'controller.listener.names': 'CONTROLLER',
        'controller.quorum.voters': `1@${address}:${port + 1}`,
        'log.dirs': join(scope.folder, 'logs'),
      };
      await writeFile(config, formatProperties(properties));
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
