// clip-retrieval's folder: img_emb/, text_emb/ and metadata/, whose files of one number align by row.
import { join } from 'node:path';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFolder, visibleEntries } from '../../../base/files.ts';
import { counted, someOf } from '../../../base/wording.ts';
import { storedNpy } from '../../../formats/arrays/npy.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { openParquet, readRowGroups } from '../../../formats/tables/parquet.ts';
import { idText } from '../ids-file.ts';
import { askedId, plainValue } from './fields.ts';
import { sourceOfArray } from './named-arrays.ts';
import { plainColumns } from './parquet.ts';
import { missingShardError, shardNotices } from './shard-set.ts';
import type { AnnotatedBlock, Metadata, Reading, SourceOptions, VectorFormat, VectorSource } from './source.ts';

const FOLDERS: Record<string, string | undefined> = {
  image: 'img_emb',
  img_emb: 'img_emb',
  text: 'text_emb',
  text_emb: 'text_emb',
};

/** Ids are row numbers, as in its indexes, unless `idColumn` names a column of the metadata. */
export const clipRetrievalFormat: VectorFormat = {
  matches: (path: string): boolean => modalitiesOf(path).length > 0,
  open,
};

export function modalitiesOf(path: string): string[] {
  return ['img_emb', 'text_emb'].filter((name) => listNumbered(join(path, name)).length > 0);
}

export function numberedFiles(folder: string): Map<number, string> {
  const files = listNumbered(folder);
  const twice = files.find(([number], index) => number === files[index - 1]?.[0]);
  if (twice) throw new BoxwoodError('ambiguous', `another file has the number ${twice[0]} too`, { path: twice[1] });
  return new Map(files);
}

function listNumbered(folder: string): [number, string][] {
  const names = isFolder(folder) ? visibleEntries(folder) : [];
  const numbered = names.map((name): [number, string] => [
    Number(/_(\d+)\.(npy|parquet)$/.exec(name)?.[1]),
    join(folder, name),
  ]);
  return numbered.filter(([number]) => number >= 0).sort(([a], [b]) => a - b);
}

async function open(path: string, { column, idColumn }: SourceOptions): Promise<VectorSource> {
  const present = modalitiesOf(path);
  const modality = column === undefined ? present[0] : FOLDERS[column];
  if (!modality || !present.includes(modality))
    throw new BoxwoodError('missing-field', `it has no "${column}", only ${present.join(' and ')}`);
  const tables = numberedFiles(join(path, 'metadata'));
  const files = numberedFiles(join(path, modality));
  const parts = Array.from(files, ([number, file]) => ({
    source: at({ path: file }, () => sourceOfArray({ path: file, format: 'npy' }, storedNpy(fileAt(file)))),
    table: tables.get(number),
  }));
  const { dim, dtype } = parts[0].source;
  const odd = parts.find(({ source }) => source.dim !== dim)?.source;
  if (odd)
    throw new BoxwoodError('dimension-mismatch', `its vectors have ${odd.dim} dimensions, not ${dim}`, {
      path: odd.path,
    });
  const idName =
    idColumn && tables.size > 0
      ? askedId(idColumn, plainColumns(await openParquet([...tables.values()][0])))
      : undefined;
  const numberedFolder = idName === undefined ? join(path, modality) : undefined;
  const notices = shardNotices([...files.values()], idName === undefined, numberedFolder);
  const orphans = [...tables.keys()].filter((number) => !files.has(number));
  if (numberedFolder && orphans.some((number) => number < Math.max(...files.keys())))
    throw missingShardError(
      orphans.map((number) => `${modality}_${number}.npy`),
      numberedFolder,
    );
  if (orphans.length > 0) notices.push(`there are no vectors for the metadata numbered ${someOf(orphans.map(String))}`);

  async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
    for (const { source, table } of parts) {
      const rows = idName || (reading.withMetadata && tables.size > 0) ? await readTable(table, source) : undefined;
      let start = 0;
      for await (const { vectors } of source.blocks(reading)) {
        const metadata = rows?.slice(start, start + vectors.shape[0]);
        const ids = idName
          ? at({ path: table }, () => metadata?.map((row, index) => idText(row[idName], start + index)))
          : undefined;
        yield { vectors, ids, metadata };
        start += vectors.shape[0];
      }
    }
  }

  const count = parts.reduce((sum, { source }) => sum + (source.count ?? 0), 0);
  if (column === undefined && present.length > 1)
    notices.push('the image vectors are read; --column text picks the others');
  const [hasIds, hasMetadata, notice] = [idName !== undefined, tables.size > 0, notices.join('; ') || undefined];
  return { path, format: 'clip-retrieval', dim, dtype, count, hasIds, hasMetadata, notice, blocks };
}

async function readTable(path: string | undefined, vectors: VectorSource): Promise<Metadata[]> {
  if (!path) throw new BoxwoodError('not-found', 'it has no file in metadata/', { path: vectors.path });
  const file = await openParquet(path);
  if (file.rowCount !== vectors.count) {
    throw new BoxwoodError(
      'shape-mismatch',
      `it has ${counted(file.rowCount, 'row')} for ${counted(vectors.count ?? 0, 'vector')}`,
      { path },
    );
  }
  const names = plainColumns(file);
  const rows: Metadata[] = [];
  for await (const { rowCount, columns } of readRowGroups(file, names)) {
    for (let row = 0; row < rowCount; row++)
      rows.push(Object.fromEntries(names.map((name, column) => [name, plainValue(columns[column][row])])));
  }
  return rows;
}
