// COCO captions: `annotations` with id, image_id and caption, and `images` with id and file_name.
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { release } from '../../../base/release.ts';
import { parseItem, readJsonBatches, type JsonBatch, type JsonList } from '../../../formats/json/json-outline.ts';
import type { PyValue } from '../../../formats/json/python-json.ts';
import { textAddon } from '../../../native/text.ts';
import { imageIdOf, imageStem } from '../../images/image-names.ts';
import type { ImageReference } from '../image-resolver.ts';
import { fileNameColumns } from './columns.ts';
import { cocoPrefixOf, idIn, idText, listWith, objectReader, textIn } from './items.ts';
import type { AnnotationFile, PlainItems, SourceChoice, SourceOptions, TextFormat } from './source.ts';

interface FileImages {
  prefix: string;
  /** The images that are named as COCO names them, by prefix and id, in ascending order. Their names are not kept. */
  usualIds: Float64Array;
  /** The others' file names, by id. */
  fileNames: Map<string, string | undefined>;
}

interface CocoSetup {
  images: Map<string, FileImages>;
  mapping: PlainItems['mapping'];
}

function mappingOf({
  idField = 'id',
  textField = 'caption',
  imageField = 'image_id',
}: SourceChoice): CocoSetup['mapping'] {
  return { id: idField, text: textField, image: imageField };
}

function captionsOf(file: AnnotationFile, choice: SourceChoice): JsonList | undefined {
  const { id, text, image } = mappingOf(choice);
  // A path or several columns make it a table like any other.
  if ([id, text, image].some((field) => /[.,[]/.test(field))) return undefined;
  const has = (...members: string[]): boolean => Boolean(listWith(file, 'annotations', ...members));
  const list = file.json?.lists.get('annotations');
  // A first item that lacks its caption is a bad item, unless it looks like one of COCO's objects.
  const isCaption = has(text) || (has(image) && !has('bbox', 'category_id', 'segments_info'));
  // Without ids or a list of images it is just a table.
  const isCoco =
    (has(id) && has(image) && (choice.imageField || !namesOtherImage(list?.first))) ||
    Boolean(listWith(file, 'images', 'id'));
  return list?.count === 0 || (isCaption && isCoco) ? list : undefined;
}

/** Whether the item has a file name that its `image_id` is not the id of. */
function namesOtherImage(item: PyValue | undefined): boolean {
  if (!(item instanceof Map)) return false;
  const columns = [...fileNameColumns({ columns: [...item.keys()], sample: [item] }), 'file_name'];
  const names = columns.map((column) => item.get(column)).filter((name) => typeof name === 'string');
  return names.some((name) => imageIdOf(name) !== idText(item.get('image_id')));
}

export const cocoCaptions: TextFormat<CocoSetup, JsonBatch> = {
  name: 'COCO captions',
  task: 'captions',
  piecesField: 'toked_caption',
  takesFields: true,
  splitNamesImages: true,

  recognize(file, choice) {
    const captions = captionsOf(file, choice);
    return captions && { title: 'COCO captions', count: captions.count, mapping: mappingOf(choice) };
  },

  async open(files, options, context) {
    const images = new Map<string, FileImages>();
    for (const file of files) images.set(file.path, await readImages(file, options, context));
    const lists = files.flatMap((file) => captionsOf(file, options) ?? []);
    async function* batches(): AsyncGenerator<JsonBatch> {
      for (const list of lists) yield* readJsonBatches(list);
    }
    const total = lists.reduce((sum, { count }) => sum + count, 0);
    return { setup: { images, mapping: mappingOf(options) }, total, batches: batches() };
  },

  reader({ images, mapping }, batch) {
    const { prefix, usualIds, fileNames } = images.get(batch.path) as FileImages;
    function imageOf(id: string): ImageReference {
      if (!fileNames.has(id) && !includes(usualIds, Number(id)) && usualIds.length + fileNames.size > 0) {
        throw new BoxwoodError('missing-image', `its image, ${id}, is not among the file's "images"`);
      }
      return { id, fileName: fileNames.get(id), prefix };
    }
    const reader = objectReader(batch, mapping.id, (fields) => {
      const id = idIn(fields, mapping.id);
      const image = imageOf(idIn(fields, mapping.image, 'missing-image'));
      return [{ id, text: textIn(fields, mapping.text), image, fields }];
    });
    return { ...reader, plain: { batch, mapping, usualIds, prefix, imageOf } };
  },
};

function includes(sorted: Float64Array, value: number): boolean {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === value;
}

async function readImages(file: AnnotationFile, options: SourceOptions, context: Context): Promise<FileImages> {
  const list = file.json?.lists.get('images');
  const firstName = String((list?.first instanceof Map && list.first.get('file_name')) || '');
  // `COCO_val2014_` in the files of 2014. Those of 2017 have only the id.
  const lead = /^COCO_\w+_/.exec(firstName)?.[0] ?? '';
  const imagesAreNamed = options.imagesAreNamed || /\D/.test(imageStem(firstName));
  const prefix = lead.toLowerCase().slice(0, -1) || cocoPrefixOf([file], { ...options, imagesAreNamed }, context);
  const usualIds = new Float64Array(list?.count ?? 0);
  const fileNames: FileImages['fileNames'] = new Map();
  let usual = 0;
  for await (const batch of list ? readJsonBatches(list) : []) {
    textAddon()
      .usualImageIds(batch.bytes, batch.ends, lead)
      .forEach((id, index) => {
        if (id >= 0) return void (usualIds[usual++] = id);
        const image = parseItem(batch, index);
        const [given, name] = image instanceof Map ? [idText(image.get('id')), image.get('file_name')] : [];
        if (name === `${lead}${given?.padStart(12, '0')}.jpg` && /^\d{1,15}$/.test(given ?? '')) {
          usualIds[usual++] = Number(given);
        } else fileNames.set(given ?? '', typeof name === 'string' ? name : undefined);
      });
    release(batch.bytes);
  }
  return { prefix, usualIds: usualIds.slice(0, usual).sort(), fileNames };
}
