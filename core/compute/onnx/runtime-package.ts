import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ensureTransformers } from '../../setup/transformers.js';

/** A package that is installed on the first use of a model, and so has no types here. */
export function runtimePackage<Package>(name: string): Package {
  return createRequire(join(ensureTransformers(), 'package.json'))(name) as Package;
}
