/** What each errno reads as: glibc's text first, then musl's and others where they differ. */
const texts = {
  EIO: ['Input/output error', 'I/O error'],
  EREMOTEIO: ['Remote I/O error'],
  ENXIO: ['No such device or address'],
  ESTALE: ['Stale file handle', 'Stale NFS file handle'],
  ENOSPC: ['No space left on device', 'There is not enough space on the disk'],
  EDQUOT: ['Disk quota exceeded', 'Quota exceeded', 'Disc quota exceeded'],
  EROFS: ['Read-only file system'],
  EUCLEAN: ['Structure needs cleaning'],
  EBADMSG: ['Bad message'],
  ENFILE: ['Too many open files in system'],
  EMFILE: ['Too many open files', 'No file descriptors available'],
  ENOMEM: ['Cannot allocate memory', 'Out of memory'],
  EFBIG: ['File too large'],
  EACCES: ['Permission denied'],
  EPERM: ['Operation not permitted'],
  ENOENT: ['No such file or directory'],
  EINVAL: ['Invalid argument'],
  EPIPE: ['Broken pipe'],
  ECONNRESET: ['Connection reset by peer', 'Connection reset'],
  ECONNREFUSED: ['Connection refused'],
  ETIMEDOUT: ['Connection timed out', 'Operation timed out'],
  EHOSTUNREACH: ['No route to host', 'Host is unreachable'],
  ENETUNREACH: ['Network is unreachable', 'Network unreachable'],
} as const;

export type Errno = keyof typeof texts;

const errnos = new Map<string, Errno>(
  Object.entries(texts).flatMap(([errno, all]) => all.map((text) => [text, errno as Errno])),
);

const spelledOut = new RegExp(
  String.raw`(?:[:(='"]|due to|because of) ?(${[...errnos.keys()].join('|')})\b`,
  'g',
);
// The short texts also begin sentences, such as "I/O error on POST request". A frame may follow
// a real one, where a trace was joined into one line.
const prose = /^(?:I\/O error|Quota exceeded|Bad message|Out of memory)(?::| (?!at )[a-z])/;

/** Every errno that the text spells out. */
export function errnosIn(text: string): Errno[] {
  const found: Errno[] = [];
  for (let match; (match = spelledOut.exec(text));) {
    const words = match[1]!;
    if (!prose.test(text.slice(spelledOut.lastIndex - words.length)))
      found.push(errnos.get(words)!);
  }
  return found;
}
