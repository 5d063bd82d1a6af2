import { basename, dirname } from 'node:path';
import { parseVariantName } from '../../data/images/variants.ts';

/** What people call a path. An image DB's variant goes by the folder that holds it. */
export function displayName(path: string): string {
  return parseVariantName(basename(path)) ? basename(dirname(path)) : basename(path);
}
