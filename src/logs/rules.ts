import type { Cause } from '../model/log.ts';
import type { Errno } from './errno.ts';

/** One reading of a record: the evidence for it, and what to tell the operator. */
export interface Rule {
  cause: Cause;
  /** What happened, in a few words. */
  summary: string;
  nextStep: string;
  /** Why the log cannot settle the cause. A rule without one is certain. */
  doubt?: string;
  /** It applies if the record spells out one of these, or matches `text`. */
  errnos?: readonly Errno[];
  text?: RegExp;
  /** It applies only to records that are about files, or only to those that are not. */
  subject?: 'files' | 'sockets';
}

const checkDevice =
  'Read the kernel log (journalctl -k) and the health of the device under these files. ' +
  'If it is failing, move leadership off this broker and replace the disk.';

export const mappedFileFault: Rule = {
  cause: 'disk-io',
  text: /unsafe memory access/,
  summary: 'a fault in a memory-mapped file, most likely an index',
  doubt: 'An unreadable page, a full disk and a truncated index all raise this SIGBUS.',
  nextStep: `Check free space with df. ${checkDevice}`,
};

export const unexplainedStorageFailure: Rule = {
  cause: 'disk-io',
  summary: 'a storage failure with no stated cause',
  doubt: 'A bad, full or read-only disk, a file limit and a deleted directory all log this.',
  nextStep: 'Look for an earlier "Caused by". Then check df, the mount and the kernel log.',
};

export const unexplainedDisconnect: Rule = {
  cause: 'network',
  summary: 'a connection ended for no reason that the log makes clear',
  doubt: 'A disk error under sendfile is logged as a disconnect too.',
  nextStep: 'If it repeats for one partition, run "sendfault watch" on its leader.',
};

/** The first rule that applies wins, so what the kernel said comes before what Java made of it. */
export const rules: readonly Rule[] = [
  {
    cause: 'disk-io',
    errnos: ['EIO', 'EREMOTEIO', 'ENXIO'],
    summary: 'the disk failed a read or a write',
    nextStep: checkDevice,
  },
  {
    cause: 'disk-io',
    errnos: ['ESTALE'],
    summary: 'a network file system lost an open file',
    nextStep: 'Check the file server, remount the volume and restart the broker.',
  },
  {
    cause: 'disk-full',
    errnos: ['ENOSPC', 'EDQUOT'],
    summary: 'the disk or its quota is full',
    nextStep:
      'Check df, df -i and quotas. Grow the volume or lower retention, then restart the broker.',
  },
  {
    cause: 'read-only',
    errnos: ['EROFS'],
    summary: 'the file system is read-only',
    nextStep:
      'Check the mount options. A remount after a disk error is in the kernel log, and needs fsck.',
  },
  {
    cause: 'corruption',
    errnos: ['EUCLEAN', 'EBADMSG'],
    summary: 'the file system found damage in its own structures',
    nextStep: 'Stop the broker, unmount the volume, and run fsck or xfs_repair.',
  },
  {
    cause: 'resource-limit',
    errnos: ['EMFILE', 'ENFILE'],
    summary: 'the broker ran out of file descriptors',
    nextStep: 'Compare /proc/PID/fd with /proc/PID/limits. Raise the limit, or find the leak.',
  },
  {
    cause: 'resource-limit',
    text: /\bMap failed/,
    summary: 'an index could not be mapped into memory',
    nextStep:
      'Compare the lines of /proc/PID/maps with vm.max_map_count. If there is room, check memory limits.',
  },
  {
    cause: 'resource-limit',
    errnos: ['ENOMEM', 'EFBIG'],
    text: /OutOfMemoryError/,
    summary: 'the broker met a limit on memory, threads or file size',
    nextStep: "Check the heap size, the container's memory limit and /proc/PID/limits.",
  },
  mappedFileFault,
  {
    cause: 'disk-io',
    text: /SyncFailedException/,
    summary: 'fsync failed, so acknowledged writes may not be on this disk',
    nextStep: `Java drops the errno here, so check df too. ${checkDevice}`,
  },
  {
    cause: 'corruption',
    text: /Found invalid messages during fetch/,
    summary: 'a follower was sent damaged records',
    doubt: "This broker's disk may be healthy: over TLS, a leader sends wrong bytes after an EIO.",
    nextStep: 'Check the disk of the leader of these partitions, even if its log is clean.',
  },
  {
    cause: 'corruption',
    text: /Error processing append operation.{0,999}[\n:].{0,99}CorruptRecordException/,
    summary: 'a batch was found damaged as it was appended',
    doubt: 'The damage may come from the producer or the wire, and not from a disk.',
    nextStep: 'Find the producer of these partitions, and check its client library.',
  },
  {
    cause: 'corruption',
    text: /Corrupt(?:Index|Snapshot)Exception|[Cc]orrupt(?:ed)? (?:time |offset )?index|Malformed line in/,
    summary: 'an index, snapshot or checkpoint file is damaged',
    nextStep:
      'Kafka rebuilds indexes and snapshots itself. If there was no unclean stop, check the disk.',
  },
  {
    cause: 'corruption',
    text: /CorruptRecordException|Record is corrupt|is corrupt \(stored crc|Found invalid messages|Corruption found in|minimum record overhead|Invalid magic found/,
    summary: 'a segment holds damaged records',
    nextStep:
      'Check the segment with kafka-dump-log.sh, and read the kernel log. Rebuild the replica from a healthy one.',
  },
  {
    cause: 'corruption',
    text: /but reached end of file after reading/,
    summary: 'a segment is shorter than the broker expected',
    doubt: 'A read that races with log truncation fails in the same way.',
    nextStep: 'If it repeats, check the segment with kafka-dump-log.sh.',
  },
  {
    cause: 'disk-io',
    text: /Disk error when trying to access log file/,
    summary: 'another broker answered with a storage error',
    doubt: 'The error code does not say what is wrong with its storage.',
    nextStep: 'Read the log of the leader of these partitions.',
  },
  {
    cause: 'none',
    subject: 'files',
    errnos: ['EACCES', 'EPERM', 'EINVAL'],
    text: /AccessDeniedException|used by another process|Failed to acquire lock on file/,
    summary: 'the broker was refused the use of a file',
    nextStep:
      'Check who owns the directory, who else uses it, and that its file system supports mmap.',
  },
  {
    cause: 'none',
    subject: 'files',
    errnos: ['ENOENT'],
    text: /NoSuchFileException|FileAlreadyExistsException|DirectoryNotEmptyException|Could not find offset index file/,
    summary: 'a file was missing, or in the way',
    doubt: 'A cleanup job, a race in the broker and a lost mount all look like this.',
    nextStep: 'Check that the volume is mounted, and that nothing else deletes files in it.',
  },
  {
    cause: 'none',
    subject: 'files',
    text: /Closed(?:Channel|ByInterrupt)Exception|AsynchronousCloseException/,
    summary: 'the broker used a file that it had closed',
    nextStep:
      'Look just before it for a topic deletion, a shutdown or an earlier failure of the directory.',
  },
  {
    cause: 'network',
    subject: 'sockets',
    errnos: ['EPIPE', 'ECONNRESET', 'ECONNREFUSED', 'ETIMEDOUT', 'EHOSTUNREACH', 'ENETUNREACH'],
    summary: 'a connection was reset, refused or timed out',
    nextStep: 'Clients that go away cause this. If it is frequent, check them and the network.',
  },
  {
    cause: 'tls',
    text: /SSL\w*Exception|SslAuthenticationException|SSL [Hh]andshake failed|Certificate\w*Exception/,
    summary: 'TLS failed',
    nextStep: "Check the peer's security.protocol, and the certificates and trust on both sides.",
  },
  {
    cause: 'network',
    subject: 'sockets',
    text: /disconnected before the response was read|DisconnectException/,
    summary: 'another node closed the connection before it answered',
    doubt: 'A leader that meets a disk error under sendfile closes the connection in the same way.',
    nextStep: 'If it repeats at one offset, run "sendfault watch" on the leader.',
  },
  {
    cause: 'network',
    subject: 'sockets',
    text: /EOFException|ClosedChannelException|java\.net\.(?:Socket|Connect|UnknownHost)|InvalidReceiveException|could not be established|Connection to \S+ (?:\(.{0,200}\) )?failed|no open connection|forcibly closed/,
    summary: 'a connection was closed, or could not be made',
    nextStep: 'Clients close connections all the time. Between brokers, check that the peer is up.',
  },
];
