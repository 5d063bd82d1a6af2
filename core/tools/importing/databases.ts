// Image DBs and text DBs: a sample for each image, with its texts. The DBs are attached.
import { basename, join } from 'node:path';
import { closingSync } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, visibleEntries } from '../../base/files.ts';
import { counted } from '../../base/wording.ts';
import { followContainer } from '../../data/datasets/containers.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { Dataset } from '../../data/datasets/dataset.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { isImageDb } from '../../data/images/locate.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { ANNOTATIONS_NOTE } from '../../data/text/sources/dataset.ts';
import type { TextTask } from '../../data/text/tasks.ts';
import { isTextDb, TextDb, withTextDb } from '../../data/text/text-db.ts';
import { loadTokenizerSpec } from '../../data/text/tokenizers/load.ts';
import type { PyDict } from '../../formats/json/python-json.ts';
import { toPyValue } from '../../formats/tables/cells.ts';
import { addDraft, notePhotos, type Draft } from './draft.ts';
import { openFileTree } from './file-tree.ts';
import type { Intake, SampleFormat } from './format.ts';
import { PhotoFinder } from './naming/photo-finder.ts';
import { photoNamed, type PhotoName } from './naming/photo-name.ts';
import { PhotoGroups } from './photo-groups.ts';
import { withScratchDb } from './scratch-db.ts';

/** As in `download/img_db/coco_train2014`. */
const LEVELS_BELOW = 2;
const MOST_ENTRIES_SEARCHED = 100;
/** What the tokenizer added, and what the sample has as its photos. */
const NO_FIELD = /^(input_ids|img_fname|toked_.*)$/;

export const databaseFormat: SampleFormat = {
  title: 'Image and text DBs',
  obeys: ['photos'],
  namesPhotos: true,
  claim: (paths) => paths.filter((path) => databasesAt(path).length > 0),
  async read(paths, intake) {
    const found = paths.flatMap((path) => databasesAt(path));
    const [images, texts]: [ImageDb[], TextDb[]] = [[], []];
    try {
      for (const path of found) {
        if (isTextDb(path))
          texts.push(intake.isCounting ? new TextDb(path) : await openWithVocabulary(path, intake.context));
        else images.push(new ImageDb(path));
      }
      await readDatabases(images, texts, intake);
    } finally {
      for (const db of [...images, ...texts]) db.close();
    }
  },
};

/** A folder that also holds photos or other data is not taken for the DBs that were built in it. */
function databasesAt(path: string, levelsBelow = LEVELS_BELOW): string[] {
  if (!isFolder(path)) return [];
  if (isTextDb(path) || isImageDb(path)) return [path];
  const names = levelsBelow > 0 ? visibleEntries(path) : [];
  if (names.length > MOST_ENTRIES_SEARCHED) return [];
  const found = names.flatMap((name) => databasesAt(join(path, name), levelsBelow - 1));
  return found.length > 0 && levelsBelow === LEVELS_BELOW && holdsOtherSources(path) ? [] : found;
}

function holdsOtherSources(path: string): boolean {
  for (const { files } of openFileTree(path).folders()) {
    if (files.some((name) => isPhotoName(name) || /\.(tar|parquet)$/.test(name))) return true;
  }
  return false;
}

/** An extracted DB may have its photos in a dataset. */
function photoFoldersOf(path: string): string[] {
  if (!isDataset(path)) return [path];
  const containers = closingSync(new Dataset(path), (dataset) => dataset.containers);
  return containers.map((container) => followContainer(path, container).path).filter(isFolder);
}

async function readDatabases(images: ImageDb[], texts: TextDb[], intake: Intake): Promise<void> {
  const { context, sink, bad } = intake;
  const recorded = [
    ...new Set(images.flatMap(({ photos }) => (photos && isFolder(photos) ? photoFoldersOf(photos) : []))),
  ];
  await withScratchDb(intake.scratch, async (db) => {
    const finder = new PhotoFinder(intake, db, intake.photoFolders.length > 0 ? intake.photoFolders : recorded);
    const groups = new PhotoGroups(db);
    // Photos are not looked for near a DB.
    const place = { path: (images[0] ?? texts[0]).path };
    const photoOf = (key: string): PhotoName =>
      photoNamed((images.find((one) => one.has(key))?.nameOf(key) ?? key).replace(/\.np[yz]$/, ''));
    const add = (keys: string[], parts: Pick<Draft, 'texts' | 'fields'>, id = keys.join('+')): void => {
      const draft = { place, rowNumber: 0, id, photos: keys.map(photoOf), ...parts };
      if (finder.hasFolders) notePhotos(draft, finder);
      groups.add(JSON.stringify(keys.length > 0 ? keys : id), draft);
    };
    const [textColumns, paired, unknown] = [new Set(['id']), new Set<string>(), new Set<string>()];
    const tasks = new Set<TextTask>();
    for (const textDb of texts) {
      for (let index = 0; index < textDb.count; index++) {
        context.progress({ stage: 'Reading texts', done: index, total: textDb.count, unit: 'texts' });
        await checkpoint(context);
        const id = textDb.listing.nameAt(index);
        bad.attempt({ path: textDb.path, key: id }, () => {
          const [record, keys] = [textDb.read(id), textDb.imagesAt(index)];
          const text = textDb.textOf(record) ?? (intake.isCounting ? '' : undefined);
          if (text === undefined) throw noText(textDb);
          const fields = toPyValue(
            Object.fromEntries(Object.entries(record).filter(([name]) => !NO_FIELD.test(name))),
          ) as PyDict;
          for (const [name, value] of fields) if (value === text) textColumns.add(name);
          tasks.add(taskOf(record, keys));
          const own = new Map(fields);
          if (texts.length > 1) fields.set('text_db', basename(textDb.path));
          if (keys.length > 1) for (const key of keys) paired.add(key);
          if (images.length > 0) for (const key of keys) if (!images.some((one) => one.has(key))) unknown.add(key);
          add(keys, { texts: [{ text, id, fields: own }], fields }, keys.length > 0 ? undefined : id);
        });
      }
      sink.attach({ kind: 'text-db', path: textDb.path, idsAre: 'text', modality: 'text' });
    }
    if (tasks.size === 1) sink.note(ANNOTATIONS_NOTE, { task: [...tasks][0] });
    for (const imageDb of images) {
      for (const key of imageDb.keys()) if (!paired.has(key)) add([key], { texts: [], fields: new Map() });
    }
    if (unknown.size > 0)
      context.warn(
        `The texts name ${counted(unknown.size, 'image')} that no image DB has, such as ${[...unknown][0]}.`,
      );
    await finder.settle();
    for await (const draft of groups.drafts({ textColumns }, context)) await addDraft(draft, finder, intake);
    for (const imageDb of images) {
      const keys = imageDb.keys().map((key) => [key, finder.nameOf(place.path, photoOf(key))] as const);
      sink.attach({ kind: 'image-db', path: imageDb.path, idsAre: 'imageKey', modality: 'image', keys });
    }
  });
}

/** By the field in which UNITER's scripts keep the tokens' pieces. */
function taskOf(record: object, imageKeys: string[]): TextTask {
  if (imageKeys.length === 2) return 'nlvr2';
  if ('toked_hypothesis' in record) return 've';
  return 'toked_question' in record ? 'vqa' : 'captions';
}

/** Many published DBs have only tokens. BERT's vocabularies are fetched for them, as for a build. */
async function openWithVocabulary(path: string, context: Context): Promise<TextDb> {
  const needed = withTextDb(path, (db) => {
    const name = db.meta.toker ?? db.meta.bert;
    const lacksText = db.count > 0 && db.textOf(db.read(db.listing.nameAt(0))) === undefined;
    return lacksText && typeof name === 'string' && /^bert-[a-z-]+$/.test(name) ? name : undefined;
  });
  if (needed) await loadTokenizerSpec(needed, context);
  return new TextDb(path);
}

function noText({ meta }: TextDb): BoxwoodError {
  const reason = `the record has only tokens, and their vocabulary (${String(meta.toker ?? meta.bert)}) is not on this machine`;
  return new BoxwoodError(
    'not-found',
    reason,
    {},
    { hint: `Set "toker" in the DB's meta.json to the path of its vocab.txt.` },
  );
}
