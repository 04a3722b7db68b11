/** How to emulate this machine's own architecture, so that the guest can run its programs. */
export const emulator =
  process.arch === 'arm64'
    ? {
        program: 'qemu-system-aarch64',
        debianPackage: 'qemu-system-arm',
        options: ['-machine', 'virt', '-cpu', 'cortex-a72'],
        console: 'ttyAMA0',
      }
    : {
        program: 'qemu-system-x86_64',
        debianPackage: 'qemu-system-x86',
        options: ['-machine', 'q35', '-cpu', 'Nehalem'],
        console: 'ttyS0',
      };

/** What builds the guest, boots it or runs inside it, and the package that has it. */
export const guestPrograms: Record<string, string> = {
  [emulator.program]: emulator.debianPackage,
  cpio: 'cpio',
  dmsetup: 'dmsetup',
  dockerd: 'docker.io',
  gcc: 'gcc',
  ip: 'iproute2',
  make: 'make',
  modprobe: 'kmod',
  xz: 'xz-utils',
};
