// COCO's captions and objects: a sample for each entry of `images`, from however many files describe it.
import { checkpoint, type Context } from '../../../base/context.ts';
import { BoxwoodError, type Place } from '../../../base/errors.ts';
import { plainValue } from '../../../data/datasets/field-values.ts';
import type { Box } from '../../../data/datasets/sample.ts';
import { cocoPrefixOf, idIn, idText, shown, textIn } from '../../../data/text/sources/items.ts';
import { itemPlaces, parseItem, readJsonBatches } from '../../../formats/json/json-outline.ts';
import type { PyDict, PyValue } from '../../../formats/json/python-json.ts';
import { placeAt, requireObject } from '../../../formats/tables/table.ts';
import { addDraft, type Draft } from '../draft.ts';
import type { Intake } from '../format.ts';
import { NAMES_TRIED } from '../naming/nearby-folders.ts';
import { PhotoFinder } from '../naming/photo-finder.ts';
import { photoNamed, type PhotoName } from '../naming/photo-name.ts';
import { RowGroups } from '../row-groups.ts';
import { withScratchDb } from '../scratch-db.ts';
import { splitsOfFiles } from '../tables/source-files.ts';
import { filesOfSplit } from '../tables/split-choice.ts';
import type { Annotations } from './files.ts';

interface CocoFile extends Annotations {
  split?: string;
  prefix: string;
  /** Their names, by id. */
  categories: Map<string, string>;
}

/** Of each list. The annotations of the first photos may lie anywhere, so a preview can lack some. */
const ITEMS_OF_A_PREVIEW = 2000;

type Entry = [file: number, line: number, isImage: boolean, item: PyDict];

/** Gives the prefixes of the images. */
export async function readCoco(given: Annotations[], intake: Intake): Promise<string[]> {
  const { flags, context, bad } = intake;
  const splits = splitsOfFiles(given.map(({ path }) => path));
  refuseIdleFlags(given, intake);
  const all = given.map((file, index): CocoFile => {
    const mapping = file.mapping ?? { id: 'id', image: 'image_id' };
    return {
      ...file,
      mapping,
      hasSplits: false,
      split: splits[index],
      prefix: prefixOf(file, context),
      categories: new Map(),
    };
  });
  const files = filesOfSplit(all, { flags, context });
  await withScratchDb(intake.scratch, async (db) => {
    const [finder, groups] = [new PhotoFinder(intake, db), new RowGroups<Entry>(db)];
    for (const [number, file] of files.entries()) {
      for await (const { item } of itemsOf(file, 'categories', intake)) {
        const name = item.get('name');
        if (typeof name === 'string') file.categories.set(idText(item.get('id')) ?? '', name);
      }
      for await (const { item, place } of itemsOf(file, 'images', intake)) {
        bad.attempt(place, () => {
          groups.add(idIn(item, 'id'), [number, place.line ?? 0, true, item]);
          finder.note(file.path, photoOf(item, file.prefix));
        });
      }
      for await (const { item, place } of itemsOf(file, 'annotations', intake)) {
        bad.attempt(place, () => {
          const id = idIn(item, file.mapping?.image ?? '', 'missing-image');
          groups.add(id, [number, place.line ?? 0, false, item]);
          if (!listsImages(file)) finder.note(file.path, { id, prefix: file.prefix });
        });
      }
    }
    await finder.settle();
    let done = 0;
    for (const entries of groups) {
      context.progress({ stage: 'Writing samples', done: done++, unit: 'images' });
      for (const draft of draftsOfId(entries, files, finder, intake)) await addDraft(draft, finder, intake);
    }
  });
  return files.map(({ prefix }) => prefix);
}

export async function firstCocoPhotos(file: Annotations, context: Context): Promise<PhotoName[]> {
  const names: PhotoName[] = [];
  const prefix = prefixOf(file, context);
  for await (const { item } of itemsOf(file, 'images', { context, bad: { attempt: (_place, work) => work() } })) {
    if (names.push(photoOf(item, prefix)) >= NAMES_TRIED) break;
  }
  return names;
}

/** A file of captions has refused what it cannot obey. */
function refuseIdleFlags(files: Annotations[], { flags }: Intake): void {
  const idle = (['task', 'idField', 'textField', 'imageField', 'targetField', 'perImage'] as const).find(
    (name) => flags[name],
  );
  if (!idle || files.some(({ mapping }) => mapping)) return;
  const flag = idle.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new BoxwoodError('usage', `--${flag} does not apply to COCO's objects`, { path: files[0].path });
}

function prefixOf(file: Annotations, context: Context): string {
  return cocoPrefixOf([file], { imagesAreNamed: true }, context);
}

function listsImages({ json }: Annotations): boolean {
  return Boolean(json?.lists.get('images')?.count);
}

async function* itemsOf(
  { json, path }: Annotations,
  name: string,
  { context, bad, most }: Pick<Intake, 'context' | 'most'> & { bad: Pick<Intake['bad'], 'attempt'> },
): AsyncGenerator<{ item: PyDict; place: Place }> {
  const list = json?.lists.get(name);
  let done = 0;
  for await (const batch of list ? readJsonBatches(list) : []) {
    await checkpoint(context);
    const places = itemPlaces(batch);
    for (let index = 0; index < batch.ends.length; index++) {
      if (most && done + index >= ITEMS_OF_A_PREVIEW) return;
      const place = { ...placeAt(places, index), path };
      const item = bad.attempt(place, () => requireObject(parseItem(batch, index)));
      if (item) yield { item, place };
    }
    context.progress({
      stage: `Reading ${name}`,
      done: (done += batch.ends.length),
      total: list?.count,
      unit: 'items',
    });
  }
}

/** LVIS has only the address, which ends in the file's name. */
function photoOf(image: PyDict, prefix: string): PhotoName {
  const [name, url] = [image.get('file_name'), image.get('coco_url')];
  const fileName = typeof name === 'string' && name ? name : typeof url === 'string' && /[^/]+\.\w+$/.exec(url)?.[0];
  return fileName ? { ...photoNamed(fileName), prefix } : { id: idIn(image, 'id'), prefix };
}

/** Mostly one. Files that each count their images from 0 have the same id for different photos. */
function draftsOfId(entries: Entry[], files: CocoFile[], finder: PhotoFinder, { bad }: Intake): Draft[] {
  const [byPhoto, byFile] = [new Map<string, Draft>(), new Map<number, Draft>()];
  const placeOf = ([number, line]: Entry): Draft['place'] => ({ path: files[number].path, line });
  function addImage(entry: Entry, image: PyDict): Draft {
    const { path, prefix, split } = files[entry[0]];
    const photo = photoOf(image, prefix);
    const identity = finder.identify(path, photo);
    const id = idIn(image, 'id');
    if (byFile.has(entry[0]) && !byPhoto.has(identity)) {
      throw new BoxwoodError('duplicate-key', 'a second image has this id, with another file', { key: id });
    }
    const draft = byPhoto.get(identity) ?? {
      place: placeOf(entry),
      rowNumber: 0,
      id,
      photos: [photo],
      texts: [],
      boxes: [],
      fields: new Map(),
    };
    for (const [name, value] of image) if (name !== 'id' && !draft.fields.has(name)) draft.fields.set(name, value);
    if (split !== undefined && !draft.fields.has('split')) draft.fields.set('split', split);
    byPhoto.set(identity, draft);
    byFile.set(entry[0], draft);
    return draft;
  }
  for (const entry of entries) if (entry[2]) bad.attempt(placeOf(entry), () => addImage(entry, entry[3]));
  for (const entry of entries.filter(([, , isImage]) => !isImage)) {
    const [number, , , item] = entry;
    const file = files[number];
    bad.attempt({ ...placeOf(entry), key: idText(item.get(file.mapping?.id ?? '')) }, () => {
      const id = idIn(item, file.mapping?.image ?? '');
      if (!byFile.has(number) && listsImages(file)) {
        throw new BoxwoodError('missing-image', `its image, ${id}, is not among the file's "images"`);
      }
      const only = byPhoto.size === 1 ? [...byPhoto.values()][0] : undefined;
      annotate(byFile.get(number) ?? only ?? addImage(entry, new Map([['id', id]])), item, file);
    });
  }
  return [...byPhoto.values()];
}

function annotate({ texts, boxes, fields }: Draft, item: PyDict, { mapping = {}, categories }: CocoFile): void {
  const without = (from: PyDict, ...names: (string | undefined)[]): PyDict =>
    new Map(from.entries().filter(([name]) => !names.includes(name)));
  const segments = item.get('segments_info');
  const objects = (Array.isArray(segments) ? segments.map(requireObject) : [item]).filter((object) => hasBox(object));
  const found = objects.map((object) => boxOf(object, without(object, 'bbox', mapping.image), categories));
  if (mapping.text !== undefined) {
    texts.push({
      text: textIn(item, mapping.text),
      id: idText(item.get(mapping.id ?? '')),
      fields: item,
    });
  } else if (found.length === 0) {
    fields.set('annotations', [
      ...((fields.get('annotations') as PyValue[] | undefined) ?? []),
      without(item, mapping.image),
    ]);
  }
  boxes?.push(...found);
}

function hasBox(object: PyDict): boolean {
  return [object.get('bbox') ?? []].flat().length > 0;
}

function boxOf(object: PyDict, fields: PyDict, categories: ReadonlyMap<string, string>): Box {
  const bbox = object.get('bbox') ?? null;
  const numbers = [plainValue(bbox)].flat();
  if (numbers.length !== 4 || !numbers.every((number) => typeof number === 'number')) {
    throw new BoxwoodError('bad-value', `${shown(bbox)} is not x, y, width and height`, { field: 'bbox' });
  }
  const [x, y, width, height] = numbers;
  const category = idText(object.get('category_id')) ?? '';
  return { label: categories.get(category) ?? category, x, y, width, height, photo: 0, fields };
}
