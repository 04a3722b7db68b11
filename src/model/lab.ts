import type { ListenerName, NodeInfo } from './events.ts';
import type { KafkaInfo } from './results.ts';

/** What a client needs to reach a standing lab. */
export interface LabInfo {
  /** Each is a comma-separated list, as in `bootstrap.servers`. */
  bootstrap: Record<ListenerName, string>;
  /** The PEM file of the certificate that TLS clients must trust. */
  certificateFile: string;
  /** Properties files for Java clients. */
  clientProperties: Record<ListenerName, string>;
  partitions: string[];
  nodes: NodeInfo[];
  kafka: KafkaInfo;
  runDir: string;
  historyFile: string;
  /** Keys of the user's properties that the lab replaced or dropped. */
  overridden: string[];
}
