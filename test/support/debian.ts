import { Cache } from '../../src/host/cache.ts';
import { bootstrapRoot } from '../../src/lab/image-bootstrap.ts';

/** A cached folder with one package of a Debian suite, and its libraries, unpacked. */
export async function unpacked(scope, suite, name) {
  const cache = await Cache.open({ cacheDir: process.env.SENDFAULT_CACHE }, scope.signal);
  const recipe = { title: `${name} from ${suite}`, suite, variant: 'extract', packages: [name] };
  return cache.get(`debian-${suite}-${name}`, (folder) => bootstrapRoot(scope, recipe, folder));
}
