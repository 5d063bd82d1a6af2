// Referring expressions: the target is the row of the image's record at which images.json lists the object.
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { imageKey } from '../../data/images/image-names.ts';
import { requireField } from '../../data/images/record.ts';
import { isBoxAt, objectsOfRows } from '../../data/text/referring-boxes.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { REFERRING_FILES, type TextScan } from './check-texts.ts';
import { GROUND_TRUTH_PREFIX } from './examine-text.ts';
import type { Scanned } from './problems.ts';

type Entry = Record<string, unknown>;

/** The fields that the loader reads from every entry of each of `REFERRING_FILES`. */
const FIELDS_READ = [['ref_id', 'sent_ids'], ['id'], ['id', 'name'], ['id', 'ann_ids', 'width', 'height']];

function readLists(folder: string): Entry[][] {
  return REFERRING_FILES.map((name) =>
    (readPlainJsonFile(join(folder, name)) as (Entry | null)[]).map((entry) => entry ?? {}),
  );
}

function byId(entries: Entry[]): Map<unknown, Entry> {
  return new Map(entries.map((entry) => [entry.id, entry]));
}

function objectsOf(image: Entry | undefined): unknown[] {
  return Array.isArray(image?.ann_ids) ? image.ann_ids : [];
}

/** What the loader needs of the four lists. */
export async function checkReferringLists({ findings, scan }: Scanned<TextScan>, context: Context): Promise<void> {
  const { records, lengths } = scan;
  if (findings.has('bad-refs')) return;
  const lists = readLists(findings.path);
  lists.forEach((list, file) => {
    const absent = FIELDS_READ[file].find((field) => list.some((entry) => entry[field] === undefined));
    if (absent) findings.add('bad-refs', 'file', REFERRING_FILES[file], `an entry has no "${absent}"`);
  });
  const unlisted = lists[0]
    .flatMap((ref) => ref.sent_ids ?? [])
    .find((id) => !lengths?.has(records.ids.indexOf(String(id))));
  if (unlisted !== undefined) {
    findings.add('bad-refs', 'file', REFERRING_FILES[0], `sentence ${String(unlisted)} is not in id2len.json`);
  }
  const images = byId(lists[3]);
  const report = findings.reporter('text', records.ids);
  await records.each(context, (row) => {
    const { image, object } = records.referentAt(row) ?? {};
    if (image !== undefined && !objectsOf(images.get(image)).includes(object)) {
      report('bad-target', row, `images.json does not list object ${String(object)} for image ${image}`);
    }
  });
}

/** Holds each text's annotated box against the row that the trainer takes for it, in one variant. */
export async function checkTargetBoxes(
  { findings, scan }: Scanned<TextScan>,
  variant: string,
  context: Context,
): Promise<void> {
  if (findings.has('bad-refs')) return;
  const [, annotations, , images] = readLists(findings.path).map(byId);
  const { records } = scan;
  const report = findings.reporter('text', records.ids);
  const textsByImage = new Map<number, number[]>();
  await records.each(context, (text) => {
    const image = records.referentAt(text)?.image;
    if (image !== undefined && images.has(image) && !textsByImage.get(image)?.push(text))
      textsByImage.set(image, [text]);
  });
  await closing(new ImageDb(variant), async (db) => {
    for (const [imageId, texts] of textsByImage) {
      await checkpoint(context);
      const image = images.get(imageId) as Entry;
      const key = imageKey(GROUND_TRUTH_PREFIX, imageId);
      const normBb = boxesOf(db, key);
      if (!normBb) continue;
      const objects = objectsOf(image);
      const boxes = objects.map((object) => annotations.get(object)?.bbox);
      const { width, height } = image;
      const rows = normBb.length / 6;
      for (const text of texts) {
        const row = objects.indexOf(records.referentAt(text)?.object);
        if (rows !== objects.length) {
          const detail = `images.json lists ${objects.length} objects, and ${key} has ${rows} boxes in ${variant}`;
          report('wrong-box-count', text, detail);
        }
        if (row < 0 || typeof width !== 'number' || typeof height !== 'number' || !boxes.every(Array.isArray)) continue;
        if (isBoxAt(boxes[row], { width, height }, normBb, row)) continue;
        const actual = objectsOfRows(boxes, { width, height }, normBb).indexOf(row);
        const where = actual < 0 ? 'no row holds its box' : `its box is in row ${actual}`;
        report('wrong-target-box', text, `the target is row ${row} of ${key}, but ${where} (${variant})`);
      }
    }
  });
}

function boxesOf(db: ImageDb, key: string): number[] | undefined {
  try {
    return toNumbers(requireField(db.read(key, ['norm_bb']), 'norm_bb'));
  } catch {
    return undefined; // A record that is absent or damaged has a finding of its own.
  }
}
