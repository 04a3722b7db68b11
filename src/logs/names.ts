import type { Connection, Diagnosis } from '../model/log.ts';

export type Names = Pick<Diagnosis, 'files' | 'partitions' | 'directories'>;

// Java prints IPv6 addresses in full, with or without brackets and a scope.
const endpoint = String.raw`\[?([\da-fA-F:.]{3,45})(?:%[\w.-]{1,20}?)?\]?:(\d{1,5})`;
const connectionId = new RegExp(String.raw`(?<![\w:.])${endpoint}-${endpoint}-\d`);

const path = String.raw`(?:[A-Za-z]:\\|\.{0,2}/)[^\s,;:'"\`()[\]{}]{0,1000}[^\s,;:'"\`()[\]{}.]`;
const anyPath = new RegExp(String.raw`(?<![\w/.])${path}`, 'g');
const namedDirectories = new RegExp(
  String.raw`\b(?:dir|directory|dirs in)[ =](${path}(?:, ?${path}){0,50})`,
  'g',
);
const kafkaFile =
  /(?:\.(?:log|index|timeindex|txnindex|snapshot|checkpoint|metadata|properties|lock|tmp|swap|cleaned|deleted)|-checkpoint|quorum-state)$/;

const partition = String.raw`[\w.-]{1,249}-\d{1,9}(?![\w-])`;
const partitionFolder = new RegExp(
  String.raw`^(.*)[/\\](${partition})(?:\.\w+-(?:delete|future|stray))?[/\\][^/\\]+$`,
);
// Kafka 4 puts the topic's id before the name.
const namedPartitions = new RegExp(
  String.raw`(?:[Pp]artitions?[ =](?:\w{0,8}Set)?[([]?|\b(?:to|for|from|log) (?=${partition}(?: in dir|\.?$))|fetchData=\{)(?:[\w-]{22}:)?(${partition}(?:, ?${partition}){0,99})`,
  'gm',
);

/** The connection that a channel id stands for. */
export function connectionIn(text: string): Connection | null {
  const match = connectionId.exec(text);
  if (match === null) return null;
  return {
    localAddress: match[1]!,
    localPort: Number(match[2]),
    remoteAddress: match[3]!,
    remotePort: Number(match[4]),
  };
}

/** The files, partitions and log directories that a text names, or that its paths imply. */
export function namesIn(text: string): Names {
  const files = (text.match(anyPath) ?? []).filter((candidate) => kafkaFile.test(candidate));
  const partitions = listed(text, namedPartitions);
  const directories = listed(text, namedDirectories);
  for (const file of files) {
    const match = partitionFolder.exec(file);
    // A log directory may be called data-0, and its own checkpoints are not a partition's.
    if (match === null || /offset-checkpoint|meta\.properties|\.lock$/.test(file)) continue;
    directories.push(match[1]!);
    partitions.push(match[2]!);
  }
  return { files: unique(files), partitions: unique(partitions), directories: unique(directories) };
}

function listed(text: string, pattern: RegExp): string[] {
  const items: string[] = [];
  for (let match; (match = pattern.exec(text));) items.push(...match[1]!.split(/, ?/));
  return items;
}

function unique(items: string[]): string[] {
  return [...new Set(items)];
}
