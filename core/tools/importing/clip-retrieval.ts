// clip-retrieval's folder: a sample for each row of its metadata, with its vectors attached.
import { join } from 'node:path';
import { isFolder, visibleEntries } from '../../base/files.ts';
import { counted } from '../../base/wording.ts';
import {
  clipRetrievalFormat as vectorFormat,
  modalitiesOf,
  numberedFiles,
} from '../../data/vectors/sources/clip-retrieval.ts';
import { BoxwoodError } from '../../base/errors.ts';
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
    for (const folder of paths.flatMap(embeddingsAt)) await readFolder(folder, intake);
  },
};

/** The folder itself, or the one that it holds beside the indexes. */
function embeddingsAt(path: string): string[] {
  if (!isFolder(path)) return [];
  const fits = (folder: string): boolean => isFolder(join(folder, 'metadata')) && modalitiesOf(folder).length > 0;
  if (fits(path)) return [path];
  const names = visibleEntries(path);
  return names.length > 20 ? [] : names.map((name) => join(path, name)).filter(fits);
}

async function readFolder(folder: string, intake: Intake): Promise<void> {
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
