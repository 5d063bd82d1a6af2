// Tables into samples: one for each row, or one for each photo.
import { isDeepStrictEqual } from 'node:util';
import { checkpoint } from '../../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { PassedOverList } from '../../../base/passed-over.ts';
import { counted } from '../../../base/wording.ts';
import { fieldsOf, USUAL_NAMES } from '../../../data/text/sources/columns.ts';
import { rowReader, tableBatches } from '../../../data/text/sources/rows.ts';
import { splitNames, warnOfUnmetSplits } from '../../../data/text/sources/splits.ts';
import { ROW_NUMBER } from '../../../data/text/tasks.ts';
import { nameKey } from '../../../formats/tables/column-names.ts';
import { placeAt } from '../../../formats/tables/table.ts';
import type { Database } from '../../../storage/sqlite.ts';
import { addDraft, notePhotos, type Draft } from '../draft.ts';
import type { Intake } from '../format.ts';
import type { TakenColumns } from '../format.ts';
import { PhotoFinder } from '../naming/photo-finder.ts';
import type { PhotoRoot } from '../naming/photo-root.ts';
import { PhotoGroups, photosKey } from '../photo-groups.ts';
import { withScratchDb } from '../scratch-db.ts';
import type { TableLayout } from './layout.ts';
import { draftReader, isUntyped, type RowIntake } from './row-draft.ts';
import { filesOfSplit } from './split-choice.ts';

/** At most, as a rule. */
const ROWS_OF_A_SAMPLE = 10;

export interface TableReading {
  /** Annotations: rows that name one photo may be one sample, and img2dataset's failures are none. */
  areAnnotations?: boolean;
  mayLackPhotos?: boolean;
  /** By file, where the layout says where the photos are. */
  roots?: ReadonlyMap<string, PhotoRoot>;
}

export function readTables(all: TableLayout[], intake: Intake, reading: TableReading = {}): Promise<void> {
  const { sink, context, flags } = intake;
  const layouts = filesOfSplit(all, intake);
  noteTables(layouts, intake);
  if (intake.onColumns && !layouts[0].isStored && !layouts[0].turns) intake.onColumns(columnsOf(layouts[0]));
  return withScratchDb(intake.scratch, async (db) => {
    const finder = new PhotoFinder(intake, db);
    for (const [file, root] of reading.roots ?? []) finder.fixRoot(file, root);
    const sharesPhotos =
      needsSurvey(layouts, intake, reading) && (await survey(layouts, intake, reading, { db, finder }));
    const groups = sharesPhotos ? new PhotoGroups(db) : undefined;
    const total = layouts.reduce((sum, { count }) => sum + (count ?? NaN), 0) || undefined;
    let photoless = 0;
    for await (const draft of draftsOf(layouts, intake, reading)) {
      if (isPastPreview(draft, intake)) break;
      context.progress({ stage: 'Reading rows', done: draft.rowNumber, total, unit: 'rows' });
      if (draft.photos.length === 0) photoless++;
      if (groups) groups.add(groupKey(draft, intake), draft);
      else await addDraft(draft, finder, intake);
    }
    if (photoless > 0 && !reading.mayLackPhotos && !layouts.some(({ turns, isStored }) => turns ?? isStored))
      context.warn(`Found no photo in ${counted(photoless, 'row')}.`);
    const textColumns = new Set(
      layouts.flatMap(({ table, mapping }) => [...fieldsOf(table, mapping.text), mapping.id ?? '']),
    );
    const untyped = new Set(layouts.filter(isUntyped).flatMap(({ table }) => table.columns));
    for await (const draft of groups?.drafts({ textColumns, untyped }, context) ?? [])
      await addDraft(draft, finder, intake);
    if (flags.split)
      intake.bad.requireSome(sink.count, `sample of the split "${flags.split}"`, { path: layouts[0].path });
  });
}

function isPastPreview({ rowNumber }: Draft, { most = Infinity }: Intake): boolean {
  return rowNumber > most * ROWS_OF_A_SAMPLE;
}

function noteTables(layouts: TableLayout[], { sink }: Intake): void {
  const labels = new Map<string, string[]>();
  for (const layout of layouts) {
    const { table, mapping, path, turns } = layout;
    // A caption may be a number, and still is a text.
    if (isUntyped(layout)) sink.noteTextColumns(table.columns.filter((name) => name !== mapping.text));
    if (turns && !layout.isStored && layout === layouts.find((one) => one.turns))
      sink.note('conversationDialect', turns.dialect);
    for (const [field, names] of layout.classLabels) {
      if (!isDeepStrictEqual(labels.get(field) ?? names, names)) {
        const hint = 'Make a dataset of each set of files.';
        throw new BoxwoodError(
          'ambiguous',
          'its labels have other names than in earlier files',
          { path, field },
          { hint },
        );
      }
      labels.set(field, names);
    }
  }
  if (labels.size > 0) sink.note('classLabels', Object.fromEntries(labels));
}

/** Not where the photos are in the rows, in a known folder, or only at addresses that each row has for itself. */
function needsSurvey(layouts: TableLayout[], { photoFolders, flags }: Intake, { roots }: TableReading): boolean {
  const isGiven = photoFolders.length > 0;
  const needs = ({ photoColumns, binary, urlColumn, turns }: TableLayout): boolean =>
    binary.hasPaths || (photoColumns.length > 0 && (isGiven || Boolean(turns ?? flags.perImage) || !urlColumn));
  return (isGiven || !roots) && layouts.some(needs);
}

/** Notes every photo's name, and says whether the rows are to be grouped by photo. */
async function survey(
  layouts: TableLayout[],
  intake: Intake,
  reading: TableReading,
  { db, finder }: { db: Database; finder: PhotoFinder },
): Promise<boolean> {
  const { context, flags } = intake;
  db.exec('CREATE TABLE surveyed (photos TEXT, id TEXT)');
  const insert = db.prepare('INSERT INTO surveyed VALUES (?, ?)');
  for await (const draft of draftsOf(layouts, quietly(intake), reading)) {
    if (isPastPreview(draft, intake)) break;
    context.progress({ stage: 'Listing photos', done: draft.rowNumber, unit: 'rows' });
    notePhotos(draft, finder);
    if (reading.areAnnotations) insert.run(groupKey(draft, intake), draft.id && `${draft.place.path} ${draft.id}`);
  }
  await finder.settle();
  const repeats = (column: string): boolean =>
    db.prepare(`SELECT 1 FROM surveyed GROUP BY ${column} HAVING count(*) > 1`).get() !== undefined;
  const isTextsOwn = ({ mapping: { id = '', image } }: TableLayout): boolean =>
    id === image || USUAL_NAMES.id[0].split(' ').includes(nameKey(id));
  return repeats('photos') && ((!flags.idField && layouts.every(isTextsOwn)) || repeats('id'));
}

/** Without a given folder, the 1.jpg of train.csv need not be that of test.csv. */
function groupKey(draft: Draft, { photoFolders }: Intake): string {
  return photosKey(draft, photoFolders.length > 0 ? '' : draft.place.path);
}

/** For a reading that is repeated in earnest. */
export function quietly(intake: Pick<Intake, 'flags' | 'context'>): RowIntake {
  const context = { ...intake.context, warn() {} };
  return {
    flags: intake.flags,
    context,
    sink: { container: () => 0 },
    bad: { report() {} },
    passedOver: new PassedOverList(),
  };
}

export async function* draftsOf(
  layouts: TableLayout[],
  intake: RowIntake,
  { areAnnotations }: TableReading,
): AsyncGenerator<Draft> {
  const { context, flags, passedOver, bad } = intake;
  const splits = flags.split === undefined ? undefined : splitNames(flags.split);
  const met = new Set<string>();
  const readers = layouts.map((layout) => draftReader(layout, intake));
  for await (const batch of tableBatches(layouts, { passedOver, splits, perImage: flags.perImage }, context)) {
    await checkpoint(context);
    const { path, shownPath } = layouts[batch.file];
    const filters = { ...batch.filters, ...(!areAnnotations && { status: undefined }) };
    let place: Draft['place'];
    const reader = rowReader({ ...batch, filters, mapping: { id: ROW_NUMBER } }, (row, _id, rowNumber) => [
      readers[batch.file](row, rowNumber, place),
    ]);
    for (let index = 0; index < reader.count; index++) {
      place = { ...placeAt(reader.places, index), path: shownPath ?? path };
      let drafts: Draft[] = [];
      try {
        drafts = reader.read(index);
      } catch (thrown) {
        const error = toBoxwoodError(thrown, place);
        // In one document, broken JSON may have taken its neighbours with it.
        if (error.code === 'bad-json' && !reader.isLineWise) throw error;
        bad.report(error);
      }
      yield* drafts;
    }
    passedOver.merge(reader.passedOver?.entries ?? []);
    for (const split of reader.splitsMet ?? []) met.add(split);
  }
  if (flags.split) warnOfUnmetSplits(flags.split, met, context);
}

function columnsOf({ table, mapping, photoColumns }: TableLayout): TakenColumns {
  const [idField, textField, imageField] = [mapping.id, mapping.text, photoColumns.join(',')].map((name) =>
    name && name !== ROW_NUMBER ? name : undefined,
  );
  return { all: table.columns, idField, textField, imageField };
}
