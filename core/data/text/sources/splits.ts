// Files that hold several splits, among which --split chooses.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import type { PyValue } from '../../../formats/json/python-json.ts';
import type { AnnotationFile, SourceOptions } from './source.ts';

/** `train,restval` names two. Undefined stands for all. */
export function chosenSplits(file: AnnotationFile, { split }: SourceOptions, context: Context): string[] | undefined {
  if (!split) context.warn(`${basename(file.path)} says which split each text is in. All were taken; --split chooses`);
  return split === undefined ? undefined : splitNames(split);
}

export function splitNames(split: string): string[] {
  return split.split(/[,+]/).map((name) => name.trim().toLowerCase());
}

/** Why an item is left out, if it is of another split. A split that is taken goes into `met`. */
export function otherSplit(
  split: PyValue | undefined,
  splits: string[] | undefined,
  met: Set<string>,
): string | undefined {
  const name = typeof split === 'string' ? split.trim() : '';
  if (splits && !splits.includes(name.toLowerCase())) return name ? `of the split "${name}"` : 'of no split';
  met.add(name.toLowerCase());
  return undefined;
}

/** A misspelt name beside a right one would leave a split out without a word. */
export function warnOfUnmetSplits(split: string, met: Set<string>, context: Context): void {
  if (met.size === 0) return;
  for (const name of splitNames(split)) {
    if (!met.has(name)) context.warn(`--split names "${name}", but no text is in that split`);
  }
}
