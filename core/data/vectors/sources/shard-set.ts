// Files that are read as one set. Rows without ids are numbered across them, so an absent file would shift later ones.
import { basename } from 'node:path';
import { BoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import { missingShards, outOfNumericOrder } from '../../../storage/shard-names.ts';

export function namesOf(files: readonly string[]): string {
  return someOf(files.map((file) => basename(file)));
}

/**
 * `folder` is where the files were listed, unless the user named each. There, a gap among numbered rows is an error,
 * unless a file of ids is given, whose length shows any loss.
 */
export function shardNotices(
  files: readonly string[],
  isNumbered: boolean,
  folder?: string,
  hasIdsFile = false,
): string[] {
  const missing = missingShards(files);
  if (missing.length > 0 && isNumbered && !hasIdsFile && folder !== undefined) throw missingShardError(missing, folder);
  const notices = missing.length > 0 ? [`missing among the numbered files: ${namesOf(missing)}`] : [];
  const pair = isNumbered ? outOfNumericOrder(files) : undefined;
  if (!pair) return notices;
  const order = `so ${basename(pair[0])} comes before ${basename(pair[1])}`;
  return notices.concat(
    folder === undefined
      ? `vectors are numbered in the order given, ${order}`
      : `vectors are numbered in the order of Python's sorted(), ${order}; list the files to choose the order`,
  );
}

export function missingShardError(missing: readonly string[], folder: string): BoxwoodError {
  const reason = `it lacks ${namesOf(missing)}, so rows would get the numbers of others`;
  const hint = 'To read only the files that are there, name them instead of their folder.';
  return new BoxwoodError('not-found', reason, { path: folder }, { hint });
}
