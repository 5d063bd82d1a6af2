// clip-retrieval's folder: a sample for each row of its metadata, with its vectors and indexes attached.
import { join } from 'node:path';
import { isFile, isFolder, visibleEntries } from '../../base/files.ts';
import { counted } from '../../base/wording.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { isIndex } from '../../data/index-files/locate.ts';
import { StoredIndex } from '../../data/index-files/stored-index.ts';
import {
  clipRetrievalFormat as vectorFormat,
  modalitiesOf,
  numberedFiles,
} from '../../data/vectors/sources/clip-retrieval.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { fingerprintOf } from '../../storage/fingerprint.ts';
import type { Intake, SampleFormat } from './format.ts';
import { layoutOf, type TableLayout } from './tables/layout.ts';
import { readTables } from './tables/read-tables.ts';
import { openSourceFile } from './tables/source-files.ts';

export const clipRetrievalFormat: SampleFormat = {
  title: 'clip-retrieval folder',
  obeys: ['photos', 'idField', 'textField', 'imageField'],
  namesPhotos: true,
  claim: (paths) => paths.filter((path) => embeddingsAt(path).length > 0),
  async read(paths, intake) {
    for (const path of paths) for (const folder of embeddingsAt(path)) await readFolder(folder, path, intake);
  },
};

/** The folder itself, or the one that it holds beside the indexes. Indexes with their metadata will do too. */
function embeddingsAt(path: string): string[] {
  const folders = foldersAt(path).filter((folder) => isFolder(join(folder, 'metadata')));
  const withVectors = folders.filter((folder) => modalitiesOf(folder).length > 0);
  const found = withVectors.length > 0 ? withVectors : folders.filter((folder) => indexesIn(folder).length > 0);
  return found.includes(path) ? [path] : found;
}

function foldersAt(path: string): string[] {
  if (!isFolder(path)) return [];
  const names = visibleEntries(path);
  return [path, ...(names.length > 20 ? [] : names.map((name) => join(path, name)).filter(isFolder))];
}

function indexesIn(folder: string): { path: string; modality: Modality }[] {
  return (['image', 'text'] as const)
    .map((modality) => ({ path: join(folder, `${modality}.index`), modality }))
    .filter(({ path }) => isFile(path) && isIndex(path));
}

/** clip-retrieval copies the metadata to its indexes, which tells whose they are. */
function attachIndexes(folder: string, source: string, { sink, context }: Intake): void {
  const metadataOf = (holder: string): string | undefined =>
    isFolder(join(holder, 'metadata')) ? fingerprintOf(join(holder, 'metadata')) : undefined;
  for (const holder of foldersAt(source)) {
    for (const { path, modality } of indexesIn(holder)) {
      const fits = metadataOf(holder) === metadataOf(folder) && new StoredIndex(path).header.count === sink.count;
      if (fits) sink.attach({ kind: 'index', path, modality, idsAre: 'position' });
      else context.warn(`${path} is not attached, since it is not known to have the rows of this metadata.`);
    }
  }
}

async function readFolder(folder: string, source: string, intake: Intake): Promise<void> {
  const { flags, context, sink } = intake;
  const layouts: TableLayout[] = [];
  for (const path of numberedFiles(join(folder, 'metadata')).values()) {
    const file = await openSourceFile(path, flags, context);
    const has = (column: string): string | undefined => (file.table?.columns.includes(column) ? column : undefined);
    const chosen = {
      ...flags,
      imageField: flags.imageField ?? has('image_path'),
      textField: flags.textField ?? has('caption'),
    };
    layouts.push(await layoutOf(file, chosen, { isLenient: true }, context));
  }
  const [before, rowCount] = [sink.count, layouts.reduce((sum, { count = 0 }) => sum + count, 0)];
  if (layouts.length > 0) await readTables(layouts, intake);
  if (before > 0 || sink.count !== rowCount) {
    return context.warn(`The vectors of ${folder} are not attached, since its rows are not the dataset's first ones.`);
  }
  attachIndexes(folder, source, intake);
  for (const name of modalitiesOf(folder)) {
    const modality = name === 'img_emb' ? 'image' : 'text';
    const { count = 0 } = await vectorFormat.open(folder, { column: modality });
    if (count === rowCount)
      sink.attach({ kind: 'vectors', path: folder, column: modality, modality, idsAre: 'position' });
    else
      intake.bad.report(
        new BoxwoodError(
          'shape-mismatch',
          `it has ${counted(count, 'vector')} for ${counted(rowCount, 'row')} of metadata`,
          { path: join(folder, name) },
        ),
      );
  }
}
