import { constants } from 'node:os';
import type { Scope } from '../host/journal.ts';
import { UserError } from '../model/errors.ts';

// dm-dust takes one block a message, and dmsetup sends one message a process. Node has no ioctl, so
// it lays out the requests (include/uapi/linux/dm-ioctl.h) and one Perl process hands them over.

const DM_TARGET_MSG = 0xc138fd0e;
const HEADER_BYTES = 312;
const REQUEST_BYTES = 384;

const COURIER = `
  open(my $control, '+<', '/dev/mapper/control') or die "/dev/mapper/control: $!\\n";
  for my $request (<STDIN>) {
    $request = pack('H*', substr($request, 0, -1));
    print ioctl($control, ${DM_TARGET_MSG}, $request) ? 0 : $! + 0, "\\n";
  }`;

function encode(table: string, message: string): string {
  const request = Buffer.alloc(REQUEST_BYTES);
  request.writeUInt32LE(4, 0); // the interface's major version
  request.writeUInt32LE(REQUEST_BYTES, 12);
  request.writeUInt32LE(HEADER_BYTES, 16);
  request.write(table, 48);
  // The message follows the number of the sector whose target gets it, which is 0.
  request.write(message, HEADER_BYTES + 8);
  return `${request.toString('hex')}\n`;
}

/**
 * Sends messages to a dust table, and says for each whether it changed anything. Adding a block that
 * is bad already does not, and neither does removing one that a write has healed.
 */
export async function sendMessages(
  scope: Scope,
  table: string,
  messages: string[],
): Promise<boolean[]> {
  const input = messages.map((message) => encode(table, message)).join('');
  const errnos = (await scope.run('perl', ['-e', COURIER], { input })).split('\n').map(Number);
  return messages.map((message, index) => {
    const errno = errnos[index];
    if (errno === 0 || errno === constants.errno.EINVAL) return errno === 0;
    throw new UserError(
      `The dust table ${table} refused "${message}" with errno ${errno}.`,
      'Read dmesg, or use --disk fuse.',
    );
  });
}
