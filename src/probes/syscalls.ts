import { constants } from 'node:os';

const x64: Record<number, string> = {
  0: 'read',
  1: 'write',
  3: 'close',
  4: 'stat',
  5: 'fstat',
  6: 'lstat',
  9: 'mmap',
  17: 'pread64',
  18: 'pwrite64',
  19: 'readv',
  20: 'writev',
  21: 'access',
  26: 'msync',
  40: 'sendfile64',
  44: 'sendto',
  45: 'recvfrom',
  74: 'fsync',
  75: 'fdatasync',
  77: 'ftruncate',
  82: 'rename',
  83: 'mkdir',
  84: 'rmdir',
  87: 'unlink',
  217: 'getdents64',
  257: 'openat',
  258: 'mkdirat',
  262: 'newfstatat',
  263: 'unlinkat',
  264: 'renameat',
  326: 'copy_file_range',
  332: 'statx',
};

const arm64: Record<number, string> = {
  34: 'mkdirat',
  35: 'unlinkat',
  38: 'renameat',
  46: 'ftruncate',
  48: 'faccessat',
  56: 'openat',
  57: 'close',
  61: 'getdents64',
  63: 'read',
  64: 'write',
  65: 'readv',
  66: 'writev',
  67: 'pread64',
  68: 'pwrite64',
  71: 'sendfile64',
  79: 'newfstatat',
  80: 'fstat',
  82: 'fsync',
  83: 'fdatasync',
  206: 'sendto',
  207: 'recvfrom',
  222: 'mmap',
  227: 'msync',
  285: 'copy_file_range',
  291: 'statx',
};

const names = process.arch === 'arm64' ? arm64 : x64;

export const SENDFILE_NUMBER = process.arch === 'arm64' ? 71 : 40;

/** What errors.bt gives as the call's number for SIGBUS. */
export const PAGE_FAULT = -1;

/** The name that the kernel's tracepoints use. */
export function syscallName(number: number): string {
  return number === PAGE_FAULT ? 'mmap' : (names[number] ?? `syscall-${number}`);
}

const errnoNames = new Map(
  Object.entries({ ...constants.errno, EUCLEAN: 117 }).map(([name, number]) => [number, name]),
);

export function errnoName(number: number): string {
  return errnoNames.get(number) ?? `errno-${number}`;
}
