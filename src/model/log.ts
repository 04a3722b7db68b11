export type LogLevel = 'TRACE' | 'DEBUG' | 'INFO' | 'WARN' | 'ERROR' | 'FATAL';

/** One call to the broker's logger, whatever layout it was printed in. */
export interface LogRecord {
  /** The timestamp as printed. Most layouts give no time zone. */
  time: string | null;
  level: LogLevel;
  logger: string | null;
  message: string;
  /** The lines after the first: the exception, its frames and its causes. */
  trace: string;
}

export type Cause =
  | 'disk-io'
  | 'disk-full'
  | 'read-only'
  | 'corruption'
  | 'resource-limit'
  | 'tls'
  | 'network'
  | 'none';

/** What an operator who reads the record's headline would take it for. */
export type LogLabel = 'storage' | 'network' | 'tls' | 'other';

/** A TCP connection, seen from the broker. */
export interface Connection {
  localAddress: string;
  localPort: number;
  remoteAddress: string;
  remotePort: number;
}

/** What a record is really about, and what it names. */
export interface Diagnosis {
  cause: Cause;
  /** False where the text fits several causes and `cause` is only the likeliest. */
  certain: boolean;
  label: LogLabel;
  /** The errno that the text spells out, such as `EIO`; `SIGBUS` for a fault in a mapped file. */
  errno: string | null;
  /** The innermost exception's first line. */
  exception: string | null;
  /** Whether any exception in the chain is a `KafkaStorageException`. */
  storageException: boolean;
  /** From the `channelId`, where the record has one. */
  connection: Connection | null;
  /** Paths, as printed. */
  files: string[];
  /** Such as `orders-0`. */
  partitions: string[];
  /** Log directories, as printed. */
  directories: string[];
  /** Whether the stack passes through the code that sends file bytes to a socket. */
  sendPath: boolean;
  /** Whether the record reports a failure that takes a log directory offline. */
  directoryFailed: boolean;
}

export const storageCauses: readonly Cause[] = ['disk-io', 'disk-full', 'read-only', 'corruption'];

/** WARN or above: what an operator sees at any usual log level. */
export function isLoud(level: LogLevel): boolean {
  return level === 'WARN' || level === 'ERROR' || level === 'FATAL';
}
