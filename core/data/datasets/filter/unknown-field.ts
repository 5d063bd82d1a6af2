import { closest, distance } from 'fastest-levenshtein';
import { BoxwoodError } from '../../../base/errors.ts';
import type { Field } from '../fields.ts';
import { BUILT_IN_COLUMNS, foldName, quoteName } from '../schema.ts';
import { DERIVED_FIELDS } from './rules.ts';

/** The command that sets each field that Boxwood measures. */
const SET_BY: Record<string, string[]> = {
  'dataset scan': ['width', 'height', 'bytes', 'format', 'problem', 'duplicate_of', 'photo_group'],
  'dataset scan --against': ['leak'],
  'dataset score': ['score'],
};

/** Every name that a filter can use, as it must be typed. */
export function usableNames(fields: readonly Field[]): string[] {
  const names = [...BUILT_IN_COLUMNS.slice(1), ...Object.keys(DERIVED_FIELDS), ...fields.map(({ name }) => name)];
  return [...new Set(names)].map((name) => (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) ? name : quoteName(name)));
}

export function unknownField(name: string, fields: readonly Field[], path: string): BoxwoodError {
  const names = usableNames(fields);
  const reason = `the dataset has no field "${name}". Its fields are ${names.join(', ')}`;
  return new BoxwoodError('usage', reason, { path }, { hint: hintFor(foldName(name), names) });
}

function hintFor(name: string, names: string[]): string {
  const command = Object.keys(SET_BY).find((each) => SET_BY[each].includes(name));
  if (command) return `"boxwood ${command}" sets it.`;
  if (name === 'none') return 'Write IS NULL or IS NOT NULL.';
  if (name === 'tag' || name === 'tags') return "Write has_tag('NAME').";
  const nearest = closest(name, names);
  return distance(name, nearest) <= 2 ? `Did you mean ${nearest}?` : "A text goes in single quotes: 'cat'.";
}
