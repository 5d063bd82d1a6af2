// RefCOCO, RefCOCO+ and RefCOCOg: a pickled list of refs, COCO's instances.json, and the order of each image's boxes.
import { checkpoint, type Context } from '../../../base/context.ts';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { batchesOf } from '../../../base/threads/pool.ts';
import { counted } from '../../../base/wording.ts';
import { parseItem, pickMembers, readJsonBatches, type JsonList } from '../../../formats/json/json-outline.ts';
import { stringifyPythonJson, type PyDict, type PyValue } from '../../../formats/json/python-json.ts';
import { objectsOfRows } from '../referring-boxes.ts';
import { idIn, idText, listWith, objectsIn, textIn } from './items.ts';
import type { AnnotationFile, TextFormat } from './source.ts';
import { chosenSplits, otherSplit, warnOfUnmetSplits } from './splits.ts';
import { readRows, type Table } from '../../../formats/tables/table.ts';

const PREFIX = 'visual_grounding_coco_gt';
const BOX_ORDER = 'iid_to_ann_ids';
const KEEP_ALL = 'build it from the features of the annotated boxes, with --keep-all';
const SENTENCES_PER_BATCH = 4096;

interface Sentence {
  /** Of its ref. */
  row: number;
  /** Without a `bbox` it is a bad item. */
  fields: PyDict;
  /** Why it would have no right target in the image DB. */
  problem?: string;
}

function holdsRefs(file: AnnotationFile): boolean {
  const first = file.table?.sample.at(0);
  const sentences = first?.get('sentences');
  // With the sentences as plain texts, it is a table of captions.
  return Boolean(first?.has('ann_id')) && Array.isArray(sentences) && typeof sentences[0] !== 'string';
}

function objectsOf(file: AnnotationFile): JsonList | undefined {
  return listWith(file, 'annotations', 'bbox', 'category_id', 'segments_info');
}

function boxOrderOf({ json }: AnnotationFile): PyDict | undefined {
  const order = json?.header.get(BOX_ORDER);
  return order instanceof Map ? order : undefined;
}

export const refCoco: TextFormat<string, Sentence[]> = {
  name: 'RefCOCO',
  task: 're',
  piecesField: 'toked_sent',

  recognize(file) {
    const mapping = { id: 'sent_id', text: 'sent', image: 'image_id' };
    if (holdsRefs(file)) return { title: 'RefCOCO refs', mapping, hasSplits: true };
    const objects = objectsOf(file);
    const order = boxOrderOf(file);
    return objects
      ? { title: 'COCO objects', count: objects.count }
      : order && { title: 'box orders', count: order.size };
  },

  async open(files, options, context) {
    const [refsFile, instances] = theTwoFiles(files);
    const { path } = refsFile;
    const splits = chosenSplits(refsFile, options, context);
    const splitsMet = new Set<string>();
    const rowOfRef = new Map<PyDict, number>();
    let row = 0;
    for await (const { read } of readRows(refsFile.table as Table, context)) {
      const ref = read() as PyDict;
      at({ path, row }, () => objectsIn(ref, 'sentences'));
      const cause = otherSplit(ref.get('split'), splits, splitsMet);
      if (cause) options.passedOver.add(cause, { path, row });
      else rowOfRef.set(ref, row);
      row++;
    }
    if (options.split) warnOfUnmetSplits(options.split, splitsMet, context);
    const refs = [...rowOfRef.keys()];
    const imageIds = new Set(refs.map((ref) => idText(ref.get('image_id'))));
    const lists = instances.json?.lists;
    const objects = await itemsOf(lists?.get('annotations'), context, 'image_id', imageIds);
    const images = await itemsOf(lists?.get('images'), context, 'id', imageIds);
    const categories = await itemsOf(lists?.get('categories'), context);

    const given = files.map(boxOrderOf).find(Boolean);
    if (!given && !options.storedBoxes) {
      context.warn(
        `Each image's boxes are taken to be in the order of ${instances.path}. If the features have another, add the JSON file with "${BOX_ORDER}", or --images, which compares the boxes`,
      );
    }
    const objectsByImage = Map.groupBy(objects, (object) => idText(object.get('image_id')));
    const annotatedOrder = (imageId = ''): PyValue[] =>
      given
        ? [given.get(imageId) ?? []].flat()
        : (objectsByImage.get(imageId) ?? []).map((box) => box.get('id') ?? null);
    const listedIds = new Set(images.map((image) => idText(image.get('id'))));
    const stored = new Map<string | undefined, StoredOrder>();
    for (const image of options.storedBoxes ? images : []) {
      const id = idText(image.get('id')) ?? '';
      const normBb = options.storedBoxes?.({ id, prefix: PREFIX });
      if (normBb) stored.set(id, storedOrder(image, objectsByImage.get(id) ?? [], annotatedOrder(id), normBb));
      await checkpoint(context);
    }
    const moved = stored.values().reduce((sum, { isMoved }) => sum + Number(isMoved), 0);
    if (moved > 0) {
      context.warn(
        `The image DB has the boxes of ${counted(moved, 'image')} in another order than the annotations. Targets follow the image DB, so train with that variant only`,
      );
    }
    const boxesOf = (imageId?: string): PyValue[] => stored.get(imageId)?.ids ?? annotatedOrder(imageId);

    const sentences = [...rowOfRef].flatMap(([ref, row]) => {
      const imageId = idText(ref.get('image_id'));
      const objectId = idText(ref.get('ann_id'));
      const object = objectsByImage.get(imageId)?.find((box) => idText(box.get('id')) === objectId);
      const bbox = (boxesOf(imageId).some((id) => idText(id) === objectId) && object?.get('bbox')) || null;
      const order = stored.get(imageId);
      const isUnlisted = options.storedBoxes && !order && !listedIds.has(imageId);
      const isCut = order && object && !bbox;
      const problem =
        order?.problem ??
        (isUnlisted ? `image ${imageId} is not in ${instances.path}, so its boxes cannot be compared` : undefined) ??
        (isCut ? `the image DB lacks the box of its object, ${objectId}; ${KEEP_ALL}` : undefined);
      return objectsIn(ref, 'sentences').map((sentence) => {
        const fields = [...only(sentence, 'sent_id sent'), ...only(ref, 'ref_id ann_id image_id')];
        return { row, problem, fields: new Map(fields).set('bbox', bbox) };
      });
    });
    const batches = batchesOf(sentences, SENTENCES_PER_BATCH);
    const listed = (image: PyDict): PyDict =>
      new Map([
        ...only(image, 'id file_name'),
        ['ann_ids', boxesOf(idText(image.get('id')))],
        ...only(image, 'height width'),
      ]);
    const sideFiles = (hasText: (id: string) => boolean): Map<string, PyValue> =>
      new Map<string, PyValue>([
        ['refs.json', refs.flatMap((ref) => withKeptSentences(ref, hasText))],
        ['annotations.json', objects],
        ['categories.json', categories],
        ['images.json', images.map(listed)],
      ]);
    return { setup: path, total: sentences.length, batches, sideFiles };
  },

  reader: (path, sentences) => ({
    count: sentences.length,
    places: { path, unit: 'row', numbers: Uint32Array.from(sentences, ({ row }) => row) },
    idOf: (index) => idText(sentences[index].fields.get('sent_id')),
    read(index) {
      const { fields, problem } = sentences[index];
      const image = { id: idIn(fields, 'image_id', 'missing-image'), prefix: PREFIX };
      if (problem) throw new BoxwoodError('shape-mismatch', problem);
      if (fields.get('bbox') === null) {
        const reason = `its object, ${idIn(fields, 'ann_id')}, is not among the boxes of image ${image.id}`;
        throw new BoxwoodError('unknown-key', reason);
      }
      return [{ id: idIn(fields, 'sent_id'), text: textIn(fields, 'sent'), image, fields }];
    },
  }),
};

interface StoredOrder {
  /** The object in each row of the image's record. */
  ids?: PyValue[];
  isMoved: boolean;
  problem?: string;
}

function storedOrder(image: PyDict, objects: PyDict[], annotated: PyValue[], normBb: Float32Array): StoredOrder {
  const byId = new Map(objects.map((object) => [idText(object.get('id')), object]));
  const ordered = [...new Set([...annotated.flatMap((id) => byId.get(idText(id)) ?? []), ...objects])];
  const boxes = ordered.map((object) => [object.get('bbox') ?? []].flat().map(numberOf));
  const frame = { width: numberOf(image.get('width')), height: numberOf(image.get('height')) };
  const positions = objectsOfRows(boxes, frame, normBb);
  const name = `image ${idText(image.get('id'))}`;
  const stray = positions.indexOf(-1);
  if (!(frame.width > 0 && frame.height > 0)) {
    return { isMoved: false, problem: `${name} has no width and height, so its boxes cannot be compared` };
  }
  if (stray >= 0) {
    return { isMoved: false, problem: `box ${stray} of ${name} in the image DB is no annotated object; ${KEEP_ALL}` };
  }
  const ids = positions.map((position) => ordered[position].get('id') ?? null);
  return { ids, isMoved: ids.some((id, row) => idText(id) !== idText(annotated[row])) };
}

function numberOf(value: PyValue | undefined): number {
  return value === undefined || value === null ? NaN : Number(stringifyPythonJson(value));
}

function theTwoFiles(files: AnnotationFile[]): [refs: AnnotationFile, instances: AnnotationFile] {
  const refs = files.filter(holdsRefs);
  const instances = files.filter(objectsOf);
  const place = { path: files[0].path };
  if (refs.length === 0) {
    const hint = 'For referring expressions, give refs(unc).p or the like with it. For captions, give captions_*.json.';
    throw new BoxwoodError('unknown-format', "it describes objects' boxes, and holds no text", place, { hint });
  }
  if (refs.length === 1 && instances.length === 1) return [refs[0], instances[0]];
  throw new BoxwoodError('missing-field', 'referring expressions need one file of refs and one instances.json', place);
}

function only(item: PyDict, names: string): [string, PyValue][] {
  return names.split(' ').map((name) => [name, item.get(name) ?? null]);
}

/** The loader looks up every sentence that refs.json lists, so those that were skipped must go. */
function withKeptSentences(ref: PyDict, hasText: (id: string) => boolean): PyDict[] {
  const kept = objectsIn(ref, 'sentences').filter((sentence) => hasText(idText(sentence.get('sent_id')) ?? ''));
  const ids = kept.map((sentence) => sentence.get('sent_id') ?? null);
  return kept.length > 0 ? [new Map(ref).set('sent_ids', ids).set('sentences', kept)] : [];
}

/** All of a list's objects, or those whose `member` is wanted. Their segmentations are dropped, which are most of the file. */
async function itemsOf(
  list: JsonList | undefined,
  context: Context,
  member?: string,
  wanted?: Set<string | undefined>,
): Promise<PyDict[]> {
  const items: PyDict[] = [];
  for await (const batch of list ? readJsonBatches(list) : []) {
    await checkpoint(context);
    const ids = member ? pickMembers(batch, [member])[0] : [];
    batch.ends.forEach((_, index) => {
      const item = !wanted || wanted.has(idText(ids[index])) ? parseItem(batch, index) : undefined;
      if (!(item instanceof Map)) return;
      items.push(item.has('bbox') ? new Map(only(item, 'id area bbox image_id category_id iscrowd')) : item);
    });
  }
  return items;
}
