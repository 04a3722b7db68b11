import { closeSync, openSync, writeSync } from 'node:fs';

const osil = 'org.apache.kafka.storage.internals.log';
const selector = 'org.apache.kafka.common.network.Selector';
const socketServer = '[SocketServer listenerType=BROKER, nodeId=1]';

const frames = [
  'org.apache.kafka.common.network.KafkaChannel.write(KafkaChannel.java:444)',
  'org.apache.kafka.common.network.Selector.write(Selector.java:655)',
  'org.apache.kafka.common.network.Selector.attemptWrite(Selector.java:648)',
  'org.apache.kafka.common.network.Selector.pollSelectionKeys(Selector.java:600)',
  'org.apache.kafka.common.network.Selector.poll(Selector.java:486)',
  'kafka.network.Processor.poll(SocketServer.scala:1005)',
  'kafka.network.Processor.run(SocketServer.scala:909)',
  'java.base/java.lang.Thread.run(Thread.java:840)',
]
  .map((frame) => `\n\tat ${frame}`)
  .join('');

function routine(n: number): string {
  const partition = `orders-${n % 96}`;
  const log = `partition=${partition}, dir=/var/lib/kafka/data`;
  const segment = `/var/lib/kafka/data/${partition}/${String(n).padStart(20, '0')}`;
  const messages = [
    `[LocalLog ${log}] Rolled new log segment at offset ${n} in 2 ms. (${osil}.LocalLog)`,
    `[ProducerStateManager partition=${partition}] Wrote producer snapshot at offset ${n} with 3 producer ids in 1 ms. (${osil}.ProducerStateManager)`,
    `[UnifiedLog ${log}] Incremented log start offset to ${n} due to segment deletion (${osil}.UnifiedLog)`,
    `Deleted log ${segment}.log.deleted. (${osil}.LogSegment)`,
    `Deleted offset index ${segment}.index.deleted. (${osil}.LogSegment)`,
    `[GroupCoordinator id=1] Preparing to rebalance group billing-${n % 40} in state PreparingRebalance with old generation ${n % 900} (reason: Adding new member consumer-${n}) (org.apache.kafka.coordinator.group.GroupMetadataManager)`,
    `[Partition ${partition} broker=1] ISR updated to 1,2,3 and version updated to ${n % 500} (kafka.cluster.Partition)`,
  ];
  return `INFO ${messages[n % messages.length]}`;
}

function trouble(n: number, kind: number): string {
  const peer = `10.0.${n % 7}.${n % 250}`;
  const channel = `10.0.0.1:9092-${peer}:${32768 + (n % 28000)}-1-${n}`;
  const disconnected = `DEBUG ${socketServer} Connection with /${peer} (channelId=${channel}) disconnected (${selector})`;
  if (kind % 100 === 0) return `${disconnected}\njava.io.IOException: Input/output error${frames}`;
  const records = [
    `${disconnected}\njava.io.EOFException${frames}`,
    `${disconnected}\njava.io.IOException: Broken pipe${frames}`,
    `INFO ${socketServer} Failed authentication with /${peer} (channelId=${channel}) (SSL handshake failed) (${selector})`,
    `WARN Attempting to send response via channel for which there is no open connection, connection id ${channel} (kafka.network.Processor)`,
  ];
  return records[kind % records.length]!;
}

/** Writes a busy broker's log, with one troubled record in `every`. Returns the record count. */
export function writeBrokerLog(path: string, bytes: number, every: number): number {
  const lines = Array.from({ length: Math.min(every * 200, bytes / 250) }, (_, n) => {
    const time = new Date(Date.UTC(2026, 2, 2) + n * 37).toISOString();
    const text = n % every === 0 ? trouble(n, n / every) : routine(n);
    return `[${time.slice(0, 10)} ${time.slice(11, 23).replace('.', ',')}] ${text}\n`;
  });
  // A scan keeps nothing from one record for the next, so repeating a stretch does not help it.
  const stretch = Buffer.from(lines.join(''));
  const repeats = Math.ceil(bytes / stretch.length);
  const file = openSync(path, 'w');
  for (let round = 0; round < repeats; round++) writeSync(file, stretch);
  closeSync(file);
  return repeats * lines.length;
}
