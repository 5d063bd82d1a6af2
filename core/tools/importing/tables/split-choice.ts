import { BoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import { requireSplits } from '../../../data/text/sources/flags.ts';
import type { RecognizedSource } from '../../../data/text/sources/source.ts';
import { splitNames } from '../../../data/text/sources/splits.ts';
import type { Intake } from '../format.ts';
import { splitNamedBy } from '../splits.ts';

/** The files that --split leaves, where their paths name splits. Those that name none must have a column of them. */
export function filesOfSplit<File extends RecognizedSource & { split?: string }>(
  files: File[],
  { flags: { split: asked }, context }: Pick<Intake, 'flags' | 'context'>,
): File[] {
  if (asked === undefined) return files;
  requireSplits(
    files.filter(({ split }) => split === undefined),
    asked,
  );
  const byPath = files.filter(({ split, hasSplits }) => split !== undefined && !hasSplits);
  const isOf = ({ split = '' }: File, name: string): boolean =>
    [name, splitNamedBy(name)].includes(split.toLowerCase());
  const names = splitNames(asked);
  const chosen = files.filter((file) => !byPath.includes(file) || names.some((name) => isOf(file, name)));
  const known = someOf([...new Set(byPath.map(({ split = '' }) => split))]);
  if (chosen.length === 0) throw new BoxwoodError('usage', `there is no split "${asked}"; the files are of ${known}`);
  for (const name of byPath.length === files.length ? names : []) {
    if (!files.some((file) => isOf(file, name))) context.warn(`--split names "${name}", but the files are of ${known}`);
  }
  return chosen;
}
