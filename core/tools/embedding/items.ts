// What there is to embed: the texts of a text DB or an annotation file, or the photos under a folder.
import { extname, join } from 'node:path';
import type { BadItems } from '../../base/bad-items.ts';
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError, type Place } from '../../base/errors.ts';
import { isFolder, requireExisting } from '../../base/files.ts';
import { PassedOverList, type PassedOver } from '../../base/passed-over.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { PHOTO_EXTENSIONS } from '../../data/images/photo-folder.ts';
import { requireSplits } from '../../data/text/sources/flags.ts';
import { recognizeFile } from '../../data/text/sources/formats.ts';
import type { SourceChoice } from '../../data/text/sources/source.ts';
import { placeAt } from '../../formats/tables/table.ts';
import { Spool } from '../../data/text/spool.ts';
import { ROW_NUMBER } from '../../data/text/tasks.ts';
import { isTextDb, TextDb } from '../../data/text/text-db.ts';
import type { Metadata } from '../../data/vectors/sources/source.ts';
import { SeenIds } from '../../storage/seen-ids.ts';
import { temporaryFolder } from '../../storage/temporary-folder.ts';
import type { BlockItem } from '../blocks/block-files.ts';
import { fileStamp, photosIn } from '../blocks/photo-items.ts';
import { openFileTree } from '../importing/file-tree.ts';

export interface Item extends BlockItem {
  /** For a photo that is no file of its own. Await one before the next. */
  read?(): Promise<Uint8Array>;
  metadata: Metadata;
}

/** The items of one block. */
export type ItemGroup = () => Item[];

export interface ItemOptions extends SourceChoice {
  source: string;
  split?: string;
  /** Leaves out the row number that stands for the image of a text that names none. */
  onlyNamedImages?: boolean;
}

export async function listItems(
  options: ItemOptions,
  bad: BadItems,
  context: Context,
): Promise<{ modality: Modality; items: Item[]; passedOver: PassedOver[]; isNumbered?: boolean }> {
  const { source } = options;
  requireExisting(source);
  if (isFolder(source) && (options.idField ?? options.textField ?? options.split)) {
    const reason = '--id-field, --text-field and --split apply only to a file of annotations';
    throw new BoxwoodError('usage', reason, { path: source });
  }
  const modality = isFolder(source) && !isTextDb(source) ? 'image' : 'text';
  const passedOver = new PassedOverList();
  const listed = isFolder(source)
    ? { items: modality === 'image' ? photosUnder(source, bad) : await textsOfDb(source, bad, context) }
    : await textsOfFile(options, bad, passedOver, context);
  return { modality, ...listed, passedOver: passedOver.entries };
}

/** A photo's id is its path within the folder. */
function photosUnder(folder: string, bad: BadItems): Item[] {
  const names = photosIn(openFileTree(folder)).filter((name) => PHOTO_EXTENSIONS.includes(extname(name).toLowerCase()));
  return names.flatMap((id) => {
    const path = join(folder, id);
    return bad.attempt({ path }, () => ({ id, content: path, stamp: fileStamp(path), metadata: { path } })) ?? [];
  });
}

export function textItem(id: string, text: string | undefined, images: string[], place: Place): Item {
  if (text === undefined) {
    const hint =
      'Its vocabulary is needed to decode the tokens: run any "text build" with that tokenizer once, or embed the annotation file.';
    throw new BoxwoodError('missing-field', 'the record has only tokens, and no text', place, { hint });
  }
  if (text.trim() === '') throw new BoxwoodError('bad-value', 'the text is empty', place);
  return { id, content: text, metadata: { text, image: images.length > 1 ? images : images[0] } };
}

function textsOfDb(path: string, bad: BadItems, context: Context): Promise<Item[]> {
  return closing(new TextDb(path), async (db) => {
    const items: Item[] = [];
    for (const key of db.ids) {
      bad.attempt({ path, key }, () => {
        const record = db.read(key);
        items.push(textItem(key, db.textOf(record), [record.img_fname ?? []].flat(), { path, key }));
      });
      context.progress({ stage: 'Reading texts', done: items.length, total: db.count, unit: 'texts' });
      await checkpoint(context);
    }
    return items;
  });
}

/** The ids are those that `text build` gives the same file. */
async function textsOfFile(
  options: ItemOptions,
  bad: BadItems,
  passedOver: PassedOverList,
  context: Context,
): Promise<{ items: Item[]; isNumbered: boolean }> {
  const { source: path } = options;
  let choice = options;
  let file = await recognizeFile(path, choice, context);
  // Texts need no images to be embedded.
  if (file.problem) file = await recognizeFile(path, (choice = { ...options, imageField: ROW_NUMBER }), context);
  if (file.problem) throw toBoxwoodError(file.problem, { path });
  if (options.split) requireSplits([file], options.split);
  const isRowImage = file.mapping?.image === ROW_NUMBER;
  const hasImages = choice === options && !(options.onlyNamedImages && isRowImage);
  // Advice on how lines pair with images is for `text build`.
  const pairing = !hasImages && isRowImage && file.table?.container === 'plain-text' && { perImage: 1 };
  const scratch = temporaryFolder();
  const spool = new Spool(join(scratch.path, 'spool'));
  try {
    const { setup, batches, total } = await file.format.open(
      [file],
      { ...pairing, ...choice, imagesAreNamed: true, spool, passedOver },
      context,
    );
    const [items, seen] = [[] as Item[], new SeenIds()];
    for await (const batch of batches) {
      const reader = file.format.reader(setup, batch);
      for (let index = 0; index < reader.count; index++) {
        const place = placeAt(reader.places, index);
        for (const { id, text, image } of bad.attempt(place, () => reader.read(index)) ?? []) {
          bad.attempt({ ...place, key: id }, () => {
            if (!seen.add(id)) throw new BoxwoodError('duplicate-key', 'duplicate id; an earlier text has it too');
            const images = hasImages ? [image].flat().map((each) => each.fileName ?? each.id) : [];
            items.push(textItem(id, text, images, place));
          });
        }
      }
      passedOver.merge(reader.passedOver?.entries ?? []);
      context.progress({ stage: 'Reading texts', done: items.length, total, unit: 'texts' });
      await checkpoint(context);
    }
    return { items, isNumbered: file.format.takesFields === true && (file.mapping?.id ?? ROW_NUMBER) === ROW_NUMBER };
  } finally {
    spool.close();
    scratch.remove();
  }
}
