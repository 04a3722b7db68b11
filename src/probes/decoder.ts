import type { Connection } from '../model/log.ts';
import { errnoName, PAGE_FAULT, syscallName } from './syscalls.ts';

/** A failed call, as errors.bt saw it. */
export interface RawError {
  /** On the kernel's clock. */
  nanoseconds: number;
  uid: number;
  /** The local port of the first socket that the thread polled, or 0. */
  threadPort: number;
  syscall: string;
  errno: string;
  /** As `stat` gives it. With `inode`, 0 where the call had no file descriptor. */
  device: number;
  inode: number;
  /** Its folder's name, a slash and its own name. Each is cut at 63 bytes. */
  file: string | null;
  /** The path that the call was given instead of a descriptor, cut at 63 bytes. */
  path: string | null;
  position: number | null;
  connection: Connection | null;
}

export type MapValues = Record<string, unknown>;

export interface DecoderOutput {
  error(error: RawError): void;
  thread(tid: number, uid: number, port: number): void;
  lost(count: number): void;
  /** A report: the maps printed since the last one, by name. Empty maps are left out. */
  report(serial: number, maps: Map<string, MapValues>): void;
}

type Message =
  | { type: 'printf'; data: string }
  | { type: 'lost_events'; count?: number; data?: { events: number } }
  | { type: 'map' | 'hist' | 'stats'; data: Record<string, MapValues> };

interface Parts {
  names: string[];
  path: string | null;
  connection: Connection | null;
}

/** Turns bpftrace's JSON lines into errors and reports. */
export class Decoder {
  readonly #output: DecoderOutput;
  /** The lines that come before each thread's next `error` line. */
  readonly #parts = new Map<number, Parts>();
  #maps = new Map<string, MapValues>();

  constructor(output: DecoderOutput) {
    this.#output = output;
  }

  push(line: string): void {
    if (!line.startsWith('{')) return;
    let message: Message;
    try {
      // Counters are 64 bits wide, which a JavaScript number is not.
      const exact = line.startsWith('{"type": "map"') ? line.replace(/: (-?\d+)/g, ': "$1"') : line;
      message = JSON.parse(exact) as Message;
    } catch {
      this.#output.lost(1);
      return;
    }
    if (message.type === 'printf') this.#print(message.data.replace(/\n$/, ''));
    else if (message.type === 'lost_events') {
      this.#parts.clear();
      this.#output.lost(message.data?.events ?? message.count ?? 1);
    } else if (['map', 'hist', 'stats'].includes(message.type)) {
      for (const [name, values] of Object.entries(message.data)) this.#maps.set(name, values);
    }
  }

  #print(text: string): void {
    const [kind, first, ...words] = text.split(' ');
    const tid = Number(first);
    const numbers = words.map(Number);
    if (kind === 'report') {
      const maps = this.#maps;
      this.#maps = new Map();
      this.#output.report(tid, maps);
      return;
    }
    if (kind === 'thread') return this.#output.thread(tid, numbers[0] ?? 0, numbers[1] ?? 0);

    const parts = this.#parts.get(tid) ?? { names: [], path: null, connection: null };
    this.#parts.set(tid, parts);
    if (kind === 'name') parts.names.push(words.join(' '));
    else if (kind === 'path') parts.path = words.join(' ') || null;
    else if (kind === 'socket') parts.connection = toConnection(numbers);
    else if (kind === 'error') {
      this.#parts.delete(tid);
      this.#output.error(toError(numbers, parts));
    }
  }
}

function toConnection([
  local = 0,
  localPort = 0,
  remote = 0,
  remotePort = 0,
]: number[]): Connection {
  const swap = (port: number): number => ((port & 0xff) << 8) | (port >> 8);
  const dotted = (address: number): string => {
    const text = [0, 8, 16, 24].map((shift) => (address >>> shift) & 0xff).join('.');
    // The kernel puts this placeholder in the IPv4 fields of a true IPv6 socket.
    return text === '127.0.0.6' || address === 0 ? '::' : text;
  };
  return {
    localAddress: dotted(local),
    localPort: swap(localPort),
    remoteAddress: dotted(remote),
    remotePort: swap(remotePort),
  };
}

function toError([nanoseconds = 0, ...rest]: number[], parts: Parts): RawError {
  const kind = toErrorKind(rest);
  const positioned = ['sendfile64', 'pread64', 'pwrite64'].includes(kind.syscall);
  return {
    nanoseconds,
    ...kind,
    file: parts.names.length === 2 ? parts.names.join('/') : null,
    // These two take an address, which errors.bt cannot tell from a path.
    path: ['mmap', 'msync'].includes(kind.syscall) ? null : parts.path,
    position: positioned ? (rest[6] ?? null) : null,
    connection: parts.connection,
  };
}

export type ErrorKind = Pick<
  RawError,
  'uid' | 'threadPort' | 'syscall' | 'errno' | 'device' | 'inode'
>;

/** The fields that an `error` line shares with a key of @unsampled. */
export function toErrorKind(fields: number[]): ErrorKind {
  const [uid = 0, threadPort = 0, call = 0, errno = 0, device = 0, inode = 0] = fields;
  const [major, minor] = [Math.floor(device / 2 ** 20), device % 2 ** 20];
  return {
    uid,
    threadPort,
    syscall: syscallName(call),
    errno: call === PAGE_FAULT ? 'SIGBUS' : errnoName(errno),
    device: deviceNumber(major, minor),
    inode,
  };
}

/** A device as `stat` gives it. */
export function deviceNumber(major: number, minor: number): number {
  return major * 256 + (minor & 0xff) + (minor >> 8) * 2 ** 20;
}
