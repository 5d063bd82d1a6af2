import { existsSync } from 'node:fs';
import { join, parse, resolve, sep } from 'node:path';
import { isFolder, visibleEntries } from '../base/files.ts';
import { isDangling } from './dangling.ts';

/**
 * The paths that match a pattern, sorted. `*`, `?` and `[…]` match within one name. A name that exists is taken as it
 * is, so that folders with brackets in their names need no escaping. A dangling link on the way is a match itself,
 * since it may have led to some.
 */
export function expandGlob(pattern: string): string[] {
  const { root } = parse(resolve(pattern));
  const matchesIn = (folder: string, segment: string): string[] => {
    if (isDangling(folder)) return [folder];
    if (existsSync(join(folder, segment)) || isDangling(join(folder, segment))) return [join(folder, segment)];
    if (!/[*?[]/.test(segment) || !isFolder(folder)) return [];
    const matcher = segmentMatcher(segment);
    return visibleEntries(folder).flatMap((name) => (matcher.test(name) ? [join(folder, name)] : []));
  };
  const segments = resolve(pattern).slice(root.length).split(sep);
  return segments.reduce((found, segment) => found.flatMap((folder) => matchesIn(folder, segment)), [root]);
}

function segmentMatcher(segment: string): RegExp {
  const literal = (text: string): string =>
    Array.from(text, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join('');
  const source = segment.replace(/\*+|\?|\[([!^]?)([^\]]+)\]|./gsu, (token, negated: string, set?: string) => {
    if (set === undefined) return token.startsWith('*') ? '.*' : token === '?' ? '.' : literal(token);
    const members = set.replace(/(.)-(.)|./gsu, (one, from?: string, to = '') =>
      from === undefined ? literal(one) : from <= to ? `${literal(from)}-${literal(to)}` : '',
    );
    return `[${negated && '^'}${members}]`;
  });
  return new RegExp(`^${source}$`, 'su');
}
