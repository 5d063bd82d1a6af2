// Files that hold several splits, among which --split chooses.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import type { PyValue } from '../../../formats/json/python-json.ts';
import type { AnnotationFile, SourceOptions } from './source.ts';

/** `train,restval` names two. Undefined stands for all. */
export function chosenSplits(file: AnnotationFile, { split }: SourceOptions, context: Context): string[] | undefined {
  if (!split) context.warn(`${basename(file.path)} says which split each text is in. All were taken; --split chooses`);
  return split?.split(/[,+]/).map((name) => name.trim().toLowerCase());
}

/** Why an item is left out, if it is of another split. */
export function otherSplit(split: PyValue | undefined, splits: string[] | undefined): string | undefined {
  if (isInSplits(split, splits)) return undefined;
  return typeof split === 'string' && split.trim() ? `of the split "${split.trim()}"` : 'of no split';
}

export function isInSplits(split: PyValue | undefined, splits: string[] | undefined): boolean {
  return !splits || (typeof split === 'string' && splits.includes(split.trim().toLowerCase()));
}
