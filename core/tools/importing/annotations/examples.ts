// VQA, NLVR2, SNLI-VE and RefCOCO, through the readers of `text build`.
import { join } from 'node:path';
import { checkpoint, type Context } from '../../../base/context.ts';
import { requireSplits } from '../../../data/text/sources/flags.ts';
import { idText } from '../../../data/text/sources/items.ts';
import type { Example } from '../../../data/text/sources/source.ts';
import { warnOfUnmetSplits } from '../../../data/text/sources/splits.ts';
import { Spool } from '../../../data/text/spool.ts';
import type { PyDict } from '../../../formats/json/python-json.ts';
import { placeAt, readRows } from '../../../formats/tables/table.ts';
import { addDraft, notePhotos, type Draft } from '../draft.ts';
import type { Intake } from '../format.ts';
import { PhotoFinder } from '../naming/photo-finder.ts';
import { PhotoGroups, photosKey } from '../photo-groups.ts';
import { withScratchDb } from '../scratch-db.ts';
import { splitsOfFiles } from '../tables/source-files.ts';
import type { Annotations } from './files.ts';

/** Advice about what only a text DB needs. */
const FOR_TEXT_BUILD = /--answers|--images|--split chooses/;

/**
 * All files are of one layout. Questions and expressions are grouped by photo, and each statement is a sample. Gives
 * the prefixes of the images.
 */
export async function readExamples(files: Annotations[], intake: Intake): Promise<string[]> {
  const { flags, context, bad, passedOver, scratch, sink } = intake;
  const [{ format }] = files;
  const withTexts = files.filter(({ mapping }) => mapping);
  if (flags.split) requireSplits(files, flags.split);
  const isGrouped = format.task === 'vqa' || format.task === 're';
  const refs = format.task === 're' ? await refsOf(withTexts, context) : undefined;
  const pathSplits = splitsOfFiles(withTexts.map(({ path }) => path));
  const splitOf = new Map(withTexts.map(({ path }, index) => [path, pathSplits[index]]));
  const untyped = files.flatMap(({ table }) => (table && /^[CT]SV$/.test(table.container) ? table.columns : []));
  sink.noteTextColumns(untyped);
  const prefixes = new Set<string>();
  const spool = new Spool(join(scratch, 'spool'));
  const warn = (message: string): void => (FOR_TEXT_BUILD.test(message) ? undefined : context.warn(message));

  function draftOf({ id, text, image, fields, laterFields }: Example, place: Draft['place'], rowNumber: number): Draft {
    const later = [...(laterFields ?? [])].filter(([name]) => name !== 'img_fname');
    const all = new Map([...(refs?.get(idText(fields.get('ref_id'))) ?? []), ...fields, ...(isGrouped ? later : [])]);
    const split = splitOf.get(place.path);
    if (split !== undefined && !all.has('split')) all.set('split', split);
    // A text keeps its whole record, so that a text DB of the dataset equals one of the files.
    const texts = [{ text, id: isGrouped ? id : undefined, fields: refs ? undefined : new Map([...fields, ...later]) }];
    for (const { prefix } of [image].flat()) prefixes.add(prefix);
    return { place, rowNumber, id: isGrouped ? undefined : id, photos: [image].flat(), texts, fields: all };
  }

  await withScratchDb(scratch, async (db) => {
    const [finder, groups] = [new PhotoFinder(intake, db), new PhotoGroups(db)];
    const source = await format.open(
      files,
      { ...flags, imagesAreNamed: true, spool, passedOver },
      { ...context, warn },
    );
    const met = new Set<string>();
    let done = 0;
    for await (const batch of source.batches) {
      await checkpoint(context);
      const reader = format.reader(source.setup, batch);
      for (let index = 0; index < reader.count; index++, done++) {
        const place = { ...placeAt(reader.places, index), path: reader.places.path };
        for (const example of bad.attempt(place, () => reader.read(index)) ?? []) {
          const draft = draftOf(example, place, done);
          notePhotos(draft, finder);
          groups.add(isGrouped ? photosKey(draft) : String(done), draft);
        }
      }
      passedOver.merge(reader.passedOver?.entries ?? []);
      for (const split of reader.splitsMet ?? []) met.add(split);
      context.progress({ stage: 'Reading texts', done, total: source.total, unit: 'texts' });
    }
    if (flags.split) warnOfUnmetSplits(flags.split, met, context);
    await finder.settle();
    const textColumns = new Set(withTexts.flatMap(({ mapping }) => [mapping?.id ?? '', mapping?.text ?? '']));
    for await (const draft of groups.drafts({ textColumns }, context)) await addDraft(draft, finder, intake);
  }).finally(() => spool.close());
  return [...prefixes];
}

/** The columns of RefCOCO's refs, such as `split`, which a text DB has no use for. */
async function refsOf(files: Annotations[], context: Context): Promise<Map<string | undefined, PyDict>> {
  const refs = new Map<string | undefined, PyDict>();
  for (const { table } of files) {
    for await (const { read } of table ? readRows(table, context) : []) {
      const ref = new Map(read() as PyDict);
      for (const name of ['sentences', 'sent_ids']) ref.delete(name);
      refs.set(idText(ref.get('ref_id')), ref);
    }
  }
  return refs;
}
