// Writes the JSON Schema that editors use for scenario files. A test checks that it is current.
import { writeFileSync } from 'node:fs';
import { packageFile } from '../src/host/machine.ts';
import { editorSchema } from '../src/scenarios/editor-schema.ts';

writeFileSync(packageFile('scenarios/schema.json'), `${JSON.stringify(editorSchema(), null, 2)}\n`);
