import type { MetricsEvent } from '../model/events.ts';
import { DRIVER_JAR } from './driver.ts';

const PREFIX = 'sendfault-metrics ';

const mbeans = [
  'kafka.log:type=LogManager,name=OfflineLogDirectoryCount/Value',
  'kafka.server:type=ReplicaManager,name=UnderReplicatedPartitions/Value',
  'kafka.controller:type=KafkaController,name=OfflinePartitionsCount/Value',
  'kafka.server:type=BrokerTopicMetrics,name=FailedFetchRequestsPerSec/Count',
];

/** What follows `-javaagent:`. The agent prints these MBeans, so that no JMX port is needed. */
export const METRICS_AGENT = `${DRIVER_JAR}=${mbeans.join(';')}`;

/** Gives null for a line that is not the agent's. */
export function readMetrics(broker: number, line: string): MetricsEvent | null {
  if (!line.startsWith(PREFIX)) return null;
  const values = line.slice(PREFIX.length).split(' ');
  const value = (index: number): number | null =>
    /^\d+$/.test(values[index] ?? '') ? Number(values[index]) : null;
  return {
    type: 'metrics',
    broker,
    offlineLogDirs: value(0),
    underReplicatedPartitions: value(1),
    offlinePartitions: value(2),
    failedFetches: value(3),
  };
}
