import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { eventually, root, scratch, scratchFile } from '../support/cli.ts';

export const rulesFile = join(root, 'dashboards/alerts.yml');

/** A real Prometheus on loopback, that scrapes one target and evaluates the shipped rules. */
export async function startPrometheus(target, listenAt) {
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [rulesFile],
    scrape_configs: [{ job_name: 'any-name', static_configs: [{ targets: [target] }] }],
  };
  const args = [
    `--config.file=${scratchFile('prometheus.yml', JSON.stringify(config))}`,
    `--storage.tsdb.path=${scratch()}`,
    `--web.listen-address=${listenAt}`,
  ];
  const server = spawn('prometheus', args, { stdio: 'ignore' });
  const closed = once(server, 'close');
  const query = (expression) =>
    fetch(`http://${listenAt}/api/v1/query?query=${encodeURIComponent(expression)}`)
      .then((response) => response.json())
      .then(({ data }) => data.result);
  return {
    query,
    /** The labels of an alert, once it fires. */
    firing: (name) =>
      eventually(async () => {
        const alerts = await query(`ALERTS{alertname="${name}",alertstate="firing"}`).catch(
          () => [],
        );
        return alerts[0]?.metric;
      }, name),
    stop: () => (server.kill('SIGKILL'), closed),
  };
}
