// A list of names or a table of metadata: a sample for each line or row, in their order.
import { BoxwoodError } from '../../base/errors.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { readIdsFile } from '../../data/vectors/ids-file.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { valueAt } from '../../formats/tables/field-path.ts';
import { isParquet } from '../../formats/tables/parquet.ts';
import { URL_START } from '../../formats/tables/row-likeness.ts';
import { addDraft, notePhotos, type Draft } from './draft.ts';
import type { Intake } from './format.ts';
import { PhotoFinder } from './naming/photo-finder.ts';
import { photoNamed } from './naming/photo-name.ts';
import { withScratchDb } from './scratch-db.ts';
import { layoutOf } from './tables/layout.ts';
import { readTables } from './tables/read-tables.ts';
import { openSourceFile } from './tables/source-files.ts';

const TABLE_NAME = /\.([ct]sv|jsonl|ndjson)(\.gz)?$/i;

/** A line of a list may hold commas, so only its name makes a text file a table. */
export function readNames(path: string, intake: Intake): Promise<void> {
  const isTable = TABLE_NAME.test(path) || isParquet(path) || /^\s*(\[\s*)?\{/.test(readHead(path).toString());
  return isTable ? readTable(path, intake) : readList(path, intake);
}

async function readTable(path: string, intake: Intake): Promise<void> {
  const { flags, context } = intake;
  const file = await openSourceFile(path, flags, context);
  const guessed = await layoutOf(file, flags, { isLenient: true }, context);
  const isPhoto = (cell: unknown): boolean => typeof cell === 'string' && (isPhotoName(cell) || URL_START.test(cell));
  // Beside captions, a column of plain ids would pass for the photos'.
  const hasPhotos =
    Boolean(flags.imageField ?? flags.photos) ||
    guessed.photoColumns.some((name) => guessed.table.sample.some((row) => [valueAt(row, name)].flat().some(isPhoto)));
  await readTables([hasPhotos ? guessed : { ...guessed, photoColumns: [] }], intake, { mayLackPhotos: true });
}

async function readList(path: string, intake: Intake): Promise<void> {
  if (intake.flags.idField ?? intake.flags.textField ?? intake.flags.imageField)
    throw new BoxwoodError('usage', 'this is a list, which has no columns to choose from', { path });
  const names = await readIdsFile(path, intake.context.encoding);
  function* drafts(): Generator<Draft> {
    for (const [row, name] of names.entries()) {
      const id = String(name);
      const parts = isPhotoName(id) ? { photos: [photoNamed(id)], texts: [] } : { photos: [], texts: [{ text: id }] };
      yield { place: { path, row }, rowNumber: row, id, ...parts, fields: new Map() };
    }
  }
  await withScratchDb(intake.scratch, async (db) => {
    const finder = new PhotoFinder(intake, db);
    for (const draft of drafts()) notePhotos(draft, finder);
    await finder.settle();
    for (const draft of drafts()) await addDraft(draft, finder, intake);
  });
}
