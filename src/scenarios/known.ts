import { z } from 'zod';
import { packageFile } from '../host/machine.ts';
import { readUserFile } from '../host/user-file.ts';
import { listenerNames } from '../model/events.ts';
import { choice } from '../model/fields.ts';
import { impacts, type KnownDefect } from '../model/results.ts';
import { parseChecked } from './document.ts';

const version = z.union([z.string().regex(/^\d+(\.\d+)*$/), z.int()], 'expected a version');

const knownSchema = z.array(
  z.strictObject({
    id: z.string(),
    from: version.transform(String),
    before: version.transform(String),
    listener: choice(listenerNames).nullable().default(null),
    syscall: z.string(),
    errno: z.string().toUpperCase().default('EIO'),
    verdict: choice(['misclassified', 'silent']),
    impact: z.array(choice(impacts)),
  }),
);

/** The built-in list speaks for Apache's releases only. The user's own list holds for any build. */
export async function loadKnownDefects(stock: boolean, ownList?: string): Promise<KnownDefect[]> {
  const paths = [
    ...(ownList ? [ownList] : []),
    ...(stock ? [packageFile('scenarios/known.yaml')] : []),
  ];
  const read = async (name: string): Promise<KnownDefect[]> =>
    parseChecked({ name, text: await readUserFile(name, 'list of known defects') }, knownSchema);
  return (await Promise.all(paths.map(read))).flat();
}
