import type { LogRecord } from '../model/log.ts';

// Quarkus shortens each package name to three letters.
const kafkaPackage = /(?:^|[\s./])(?:kafka|apa\.kaf|kaf|o\.a\.k)\.\w|^state\.change\.logger/m;
// Strimzi prints a logger's simple name only.
const kafkaClass =
  /^(?:Kafka|Broker|Replica|Log(?:Manager|Loader|Segment|Cleaner|DirFail|4jController)|(?:Unified|Local)Log|Selector$|Processor$|Acceptor$|SocketServer|SslTransportLayer|NetworkClient|FetchSession|Partition$|ProducerState|(?:Group|Transaction)(?:Coordinator|Metadata)|Quorum|Controller|Metadata(?:Loader|Cache)|Snapshot(?:Generator|Emitter)|\w+FaultHandler)/;
const kafkaMessage =
  /^\[(?:SocketServer|Replica\w+|Kafka\w+|Broker\w*|\w*Log\w*|Partition|GroupCoordinator) \w+[= ]|channelId=| in dir [/\\]|\b\d{20}\.\w|checkpoint file|all log dirs/;

/** Whether a record shows that Kafka wrote it, since any Java program can use the same layouts. */
export function isFromKafka({ logger, message, trace }: LogRecord): boolean {
  if (logger !== null && (kafkaPackage.test(logger) || kafkaClass.test(logger))) return true;
  return kafkaMessage.test(message) || kafkaPackage.test(trace);
}
