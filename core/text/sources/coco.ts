// COCO captions: `annotations` with id, image_id and caption, and `images` with id and file_name.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { pickMembers, readJsonBatches, type JsonBatch, type JsonList } from '../../formats/json-outline.ts';
import { imageStem } from '../../images/image-names.ts';
import { cocoPrefixOf, idIn, idText, listWith, objectReader, textIn } from './items.ts';
import type { AnnotationFile, SourceOptions, TextFormat } from './source.ts';

interface FileImages {
  prefix: string;
  /** The images that are named as COCO names them, by prefix and id. Their names need not be kept. */
  usualIds: Set<number>;
  /** The others' file names, by id. */
  fileNames: Map<string, string | undefined>;
}

function captionsOf(file: AnnotationFile): JsonList | undefined {
  const list = file.json?.lists.get('annotations');
  // A first item that lacks its caption is a bad item, unless it looks like one of COCO's objects.
  const holdsObjects = listWith(file, 'annotations', 'bbox', 'category_id', 'segments_info');
  return list?.count === 0 ? list : listWith(file, 'annotations', 'caption', ...(holdsObjects ? [] : ['image_id']));
}

export const cocoCaptions: TextFormat<Map<string, FileImages>, JsonBatch> = {
  name: 'COCO captions',
  task: 'captions',
  piecesField: 'toked_caption',

  recognize(file) {
    const captions = captionsOf(file);
    return captions && { title: 'COCO captions', count: captions.count };
  },

  async open(files, options, context) {
    const setup = new Map<string, FileImages>();
    for (const file of files) {
      setup.set(file.path, await readImages(file, options, context));
    }
    const lists = files.flatMap((file) => captionsOf(file) ?? []);
    async function* batches(): AsyncGenerator<JsonBatch> {
      for (const list of lists) yield* readJsonBatches(list);
    }
    return { setup, total: lists.reduce((sum, { count }) => sum + count, 0), batches: batches() };
  },

  reader(setup, batch) {
    const { prefix, usualIds, fileNames } = setup.get(batch.path) as FileImages;
    return objectReader(batch, 'id', (fields, id) => {
      const imageId = idIn(fields, 'image_id', 'missing-image');
      const isListed = usualIds.has(Number(imageId)) || fileNames.has(imageId);
      if (!isListed && usualIds.size + fileNames.size > 0) {
        throw new BoxwoodError('missing-image', `its image, ${imageId}, is not among the file's "images"`);
      }
      return {
        id,
        text: textIn(fields, 'caption'),
        image: { id: imageId, fileName: fileNames.get(imageId), prefix },
        fields,
      };
    });
  },
};

async function readImages(file: AnnotationFile, options: SourceOptions, context: Context): Promise<FileImages> {
  const list = file.json?.lists.get('images');
  const firstName = String((list?.first instanceof Map && list.first.get('file_name')) || '');
  // `COCO_val2014_` in the files of 2014. Those of 2017 have only the id.
  const lead = /^COCO_\w+_/.exec(firstName)?.[0] ?? '';
  const imagesAreNamed = options.imagesAreNamed || /\D/.test(imageStem(firstName));
  const prefix = lead.toLowerCase().slice(0, -1) || cocoPrefixOf([file], { ...options, imagesAreNamed }, context);
  const images: FileImages = { prefix, usualIds: new Set(), fileNames: new Map() };
  for await (const batch of list ? readJsonBatches(list) : []) {
    const [ids, names] = pickMembers(batch, ['id', 'file_name']);
    ids.forEach((id, index) => {
      const name = names[index];
      if (typeof id === 'number' && name === `${lead}${String(id).padStart(12, '0')}.jpg`) images.usualIds.add(id);
      else images.fileNames.set(idText(id) ?? '', typeof name === 'string' ? name : undefined);
    });
  }
  return images;
}
