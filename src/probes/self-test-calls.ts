// Makes system calls with known outcomes, as a uid that the probes trace, and prints what they were.
// It is started with a limit on file size, so that a copy ends in a failed sendfile.
import { once } from 'node:events';
import * as fs from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface KnownCalls {
  /** `process.hrtime` on each side of the failed pread64, in nanoseconds. */
  beforePread: number;
  afterPread: number;
  /** Of the connection that was reset. */
  localPort: number;
  remotePort: number;
}

const [uid = 0, preadPosition = 0] = process.argv.slice(2).map(Number);
const O_TMPFILE = 0o20000000 | fs.constants.O_DIRECTORY;

function failing(call: () => void): void {
  try {
    call();
  } catch {
    // The failure is the point, and the probes are the witness.
  }
}

const memory = fs.openSync('/proc/self/mem', 'r');
const copy = fs.openSync('/dev/shm', O_TMPFILE | fs.constants.O_WRONLY, 0o600);
fs.fchownSync(copy, uid, uid);
await once(process.stdin, 'data');
process.setuid?.(uid);

// Reading unmapped memory gives EIO.
const beforePread = Number(process.hrtime.bigint());
failing(() => fs.readSync(memory, Buffer.alloc(1), 0, 1, preadPosition));
const afterPread = Number(process.hrtime.bigint());

// Between two file systems, Node copies with sendfile.
failing(() => fs.copyFileSync('/bin/sh', `/proc/self/fd/${copy}`));

const server = createServer().listen(0, '127.0.0.1');
await once(server, 'listening');
const localPort = (server.address() as AddressInfo).port;
const client = connect(localPort, '127.0.0.1');
const connected = once(client, 'connect');
const [accepted] = (await once(server, 'connection')) as [Socket];
await connected;
const calls: KnownCalls = { beforePread, afterPread, localPort, remotePort: client.localPort ?? 0 };
client.resetAndDestroy();
await once(accepted, 'error');
fs.writeSync(1, JSON.stringify(calls));
process.exit();
