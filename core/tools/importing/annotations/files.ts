// What each file of annotations is, by the rules of `text build`, and by which reader it becomes samples.
import type { Context } from '../../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { captionTable, prefixOf, questionTable } from '../../../data/text/sources/any-table.ts';
import { cocoCaptions } from '../../../data/text/sources/coco.ts';
import { columnsLike, IMAGE_FILE } from '../../../data/text/sources/columns.ts';
import { unmetChoice } from '../../../data/text/sources/flags.ts';
import { recognizeOpened } from '../../../data/text/sources/formats.ts';
import { isRowKey } from '../../../data/text/sources/image-column.ts';
import { listWith } from '../../../data/text/sources/items.ts';
import { karpathy } from '../../../data/text/sources/karpathy.ts';
import type { RecognizedFile } from '../../../data/text/sources/source.ts';
import { ROW_NUMBER } from '../../../data/text/tasks.ts';
import { valueAt } from '../../../formats/tables/field-path.ts';
import { URL_START } from '../../../formats/tables/row-likeness.ts';
import type { SourceFlags } from '../format.ts';
import { layoutOf, type TableLayout } from '../tables/layout.ts';
import { openSourceFile } from '../tables/source-files.ts';

export interface Annotations extends RecognizedFile {
  /** `examples` are read as `text build` reads them, since they join files or have rules of their own. */
  reader: 'coco' | 'table' | 'examples';
  layout?: TableLayout;
}

const KARPATHY_PATHS = { idField: 'sentences[].sentid', textField: 'sentences[].raw', imageField: 'filename' };

export async function recognizeAnnotations(path: string, flags: SourceFlags, context: Context): Promise<Annotations> {
  const opened = await openSourceFile(path, flags, context);
  const file = recognizeOpened(opened, flags);
  const { format, mapping } = file;
  const isTable = format === captionTable || format === questionTable;
  const listsImages = listWith(file, 'images', 'id') && listWith(file, 'images', 'file_name', 'coco_url');
  // COCO's test sets have images and nothing else.
  if (isTable && listsImages && !mapping?.text && !flags.textField)
    return { ...file, mapping: undefined, reader: 'coco' };
  if (!isTable && file.problem) throw toBoxwoodError(file.problem, { path });
  if (format === cocoCaptions || file.title === 'COCO objects') return { ...file, reader: 'coco' };
  if (format === karpathy) {
    const layout = await layoutOf(opened, KARPATHY_PATHS, {}, context);
    const prefix = layout.table.columns.includes('cocoid') ? layout.prefix : 'flickr30k';
    return { ...file, reader: 'table', layout: { ...layout, prefix } };
  }
  if (!isTable) return { ...file, reader: 'examples' };

  const layout = await layoutOf(opened, flags, {}, context);
  const { table, photoColumns } = layout;
  const unmet = unmetChoice({ ...file, mapping: layout.mapping, problem: undefined }, flags);
  if (unmet) throw toBoxwoodError(unmet, { path });
  const isNumbered = photoColumns.length === 1 && isRowKey(table, photoColumns[0]);
  const [urlColumn] = isNumbered ? columnsLike(table, URL_START).filter((name) => name !== layout.mapping.text) : [];
  const namesFiles = table.sample.some((row) =>
    photoColumns.some((column) =>
      [valueAt(row, column)].flat(9).some((name) => typeof name === 'string' && IMAGE_FILE.test(name)),
    ),
  );
  const isUsable = layout.mapping.text ? photoColumns.length > 0 : namesFiles || Boolean(urlColumn ?? flags.imageField);
  if (!isUsable) {
    throw toBoxwoodError(
      file.problem ?? new BoxwoodError('missing-field', 'no column holds texts or the names of photos'),
      { path },
    );
  }
  const prefix = prefixOf({ ...layout, isFlickr: file.isFlickr }, { imagesAreNamed: true }, { ...context, warn() {} });
  if (photoColumns[0] !== ROW_NUMBER) layout.mapping.image = photoColumns[0];
  return { ...file, mapping: layout.mapping, reader: 'table', layout: { ...layout, prefix, urlColumn } };
}
