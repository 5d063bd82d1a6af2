import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, parse, resolve, sep } from 'node:path';
import { isFolder, visibleEntries } from '../base/files.ts';
import { isDangling } from './dangling.ts';

/** Names such as `part (1)` and `{a,b}` are no patterns, as in Python's `glob`. */
const PLAIN_WILDCARDS = { nobrace: true, noext: true, noglobstar: true, nonegate: true, nocomment: true };

/**
 * The paths that match a pattern, sorted. `*`, `?` and `[…]` match within one name. A name that exists is taken as it
 * is, so that folders with brackets in their names need no escaping. A dangling link on the way is a match itself,
 * since it may have led to some. `fs.globSync` would silently pass over such a link, and over an unreadable folder.
 */
export function expandGlob(pattern: string): string[] {
  const { root } = parse(resolve(pattern));
  const matchesIn = (folder: string, segment: string): string[] => {
    if (isDangling(folder)) return [folder];
    if (existsSync(join(folder, segment)) || isDangling(join(folder, segment))) return [join(folder, segment)];
    if (!/[*?[]/.test(segment) || !isFolder(folder)) return [];
    const { match } = createRequire(import.meta.url)('minimatch') as typeof import('minimatch');
    return match(visibleEntries(folder), segment.replaceAll('\\', '\\\\'), PLAIN_WILDCARDS).map((name) =>
      join(folder, name),
    );
  };
  const segments = resolve(pattern).slice(root.length).split(sep);
  return segments.reduce((found, segment) => found.flatMap((folder) => matchesIn(folder, segment)), [root]);
}
