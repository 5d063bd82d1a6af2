// FILE.ids.json: the ids of an exported file that has no place for them.
import { BoxwoodError } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';
import { counted } from '../../../base/wording.ts';
import { withFile } from '../../../formats/bytes/file-source.ts';
import { outputConflict } from '../../../storage/replaceable.ts';
import { readIdsFile } from '../ids-file.ts';
import type { AnnotatedBlock, Reading, VectorSource } from '../sources/source.ts';

export const IDS_SUFFIX = '.ids.json';

/** Tells an export's list (one id a line, unindented) from a user's own, which must not be replaced. */
export function requireExportedIds(path: string): void {
  if (!isFile(path)) return;
  const ends = withFile(path, (file) =>
    file.size < 6 ? '' : Buffer.concat([file.read(0, 3), file.read(file.size - 3, 3)]).toString('latin1'),
  );
  if (!/^\[\n["\d-]\n\]\n$/.test(ends))
    throw outputConflict("Boxwood did not write this file, and the export's ids need its name", path);
}

/** The same vectors, with the ids in `idsFile`. */
export function withIdsFrom(idsFile: string, source: VectorSource): VectorSource {
  async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
    const all = await readIdsFile(idsFile);
    let rows = 0;
    for await (const block of source.blocks(reading)) {
      const ids = all.slice(rows, (rows += block.vectors.shape[0]));
      if (rows > all.length) continue;
      if (block.ids?.some((id: string | bigint, row: number) => String(id) !== String(ids[row])))
        throw new BoxwoodError('ambiguous', `these are not the ids that ${source.path} holds`, { path: idsFile });
      yield { ...block, ids };
    }
    if (rows === all.length) return;
    const reason = `it has ${counted(all.length, 'id')} for ${counted(rows, 'vector')}`;
    throw new BoxwoodError('shape-mismatch', reason, { path: idsFile });
  }
  return { ...source, hasIds: true, blocks };
}
