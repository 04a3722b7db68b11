import { join } from 'node:path';
import { buildOverlays } from '../../examples/overlays/build.ts';
import { overlays } from '../../examples/overlays/edits.ts';
import { scratch } from './cli.ts';

let built;

/** The class folder of one of the example overlays, compiled from Kafka's sources. */
export async function overlay(name) {
  const folder = scratch();
  built ??= buildOverlays(Object.keys(overlays), folder).then(() => folder);
  return join(await built, name);
}
