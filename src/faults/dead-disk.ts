import { z } from 'zod';
import { defineFault } from './fault.ts';
import { targetFields } from './target.ts';
import { breakDisk } from './whole-disk.ts';

export const deadDisk = defineFault(
  z
    .strictObject({ fault: z.literal('dead-disk'), ...targetFields })
    .describe("The partition's disk fails every read, write and flush."),
  (injection) => breakDisk(injection, { kind: 'dead' }, 'every request fails'),
  ['dead'],
);
