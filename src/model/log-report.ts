import type { Cause, LogLabel, LogLevel } from './log.ts';

/** The first record that showed something. */
export interface LogExample {
  input: string;
  line: number;
  time: string | null;
  level: LogLevel;
  message: string;
  exception: string | null;
}

/** One way in which a cause showed itself. */
export interface LogReason {
  summary: string;
  count: number;
  /** Why the log cannot settle the cause, or null if it can. */
  doubt: string | null;
  nextStep: string;
  example: LogExample;
}

/** What the records of a finding name. Each list holds the first few. */
export interface LogNames {
  errnos: string[];
  levels: string[];
  files: string[];
  partitions: string[];
  directories: string[];
  /** The remote addresses of connections that a storage fault ended. */
  peers: string[];
  /** Containers, pods or units, from the lines' prefixes. */
  sources: string[];
  inputs: string[];
}

/** All records with one true cause and one label from the broker. */
export interface LogFinding extends LogNames {
  cause: Cause;
  label: LogLabel;
  count: number;
  /** Whether any of the records settles the cause. */
  certain: boolean;
  directoryFailed: boolean;
  /** The times of the first and last records read, as printed. */
  firstTime: string | null;
  lastTime: string | null;
  /** The lists that had more entries than they hold. */
  truncated: (keyof LogNames)[];
  reasons: LogReason[];
}

/** The result of `sendfault logs`. */
export interface LogReport {
  format: 1;
  records: number;
  /** JSON records that do not parse. They are not among `records`. */
  brokenRecords: number;
  /** The gravest cause found. */
  cause: Cause;
  /** Gravest first: storage causes before the others, and settled ones before doubtful ones. */
  findings: LogFinding[];
}
