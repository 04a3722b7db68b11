import { z } from 'zod';
import { clientReset } from './client-reset.ts';
import { unreadableBlock } from './unreadable-block.ts';

export const faults = [unreadableBlock, clientReset] as const;

type FaultSchema = (typeof faults)[number]['options'];

export const faultSchema = z.discriminatedUnion(
  'fault',
  faults.map(({ options }) => options) as [FaultSchema, ...FaultSchema[]],
);

/** A fault and its options, as written in a scenario. */
export type FaultRequest = z.input<typeof faultSchema>;
export type FaultPlan = z.output<typeof faultSchema>;
