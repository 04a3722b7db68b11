// npm run overlays -- [--kafka VERSION] [--out FOLDER] [NAME...]
import { parseArgs } from 'node:util';
import { machine } from '../../src/cli/environment.ts';
import { reportError } from '../../src/cli/exit.ts';
import { buildOverlays } from './build.ts';
import { overlays } from './edits.ts';

const { values, positionals } = parseArgs({
  options: { kafka: { type: 'string' }, out: { type: 'string', default: 'overlays' } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(overlays);
try {
  await buildOverlays(names, values.out, {
    ...machine(),
    kafka: values.kafka,
    progress: console.error,
  });
  for (const name of names) console.log(`${values.out}/${name}`);
} catch (error) {
  reportError(error);
}
