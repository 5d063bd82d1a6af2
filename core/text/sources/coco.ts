// COCO captions: `annotations` with id, image_id and caption, and `images` with id and file_name.
import { BoxwoodError } from '../../base/errors.ts';
import { pickMembers, readJsonBatches, type JsonBatch, type JsonList } from '../../formats/json-outline.ts';
import { imageStem } from '../../images/image-names.ts';
import { cocoPrefixOf, idIn, idText, listWith, objectReader, textIn } from './items.ts';
import type { AnnotationFile, TextFormat } from './source.ts';

interface FileImages {
  prefix: string;
  /** By image id. Empty if the file lists no images. */
  fileNames: Map<string, string | undefined>;
}

function captionsOf(file: AnnotationFile): JsonList | undefined {
  const list = file.json?.lists.get('annotations');
  return list?.count === 0 ? list : listWith(file, 'annotations', 'caption');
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
      const fileNames = await readFileNames(file.json?.lists.get('images'));
      const [firstName] = fileNames.values();
      const imagesAreNamed = options.imagesAreNamed || /\D/.test(imageStem(firstName ?? ''));
      setup.set(file.path, { fileNames, prefix: cocoPrefixOf([file], { ...options, imagesAreNamed }, context) });
    }
    const lists = files.flatMap((file) => captionsOf(file) ?? []);
    async function* batches(): AsyncGenerator<JsonBatch> {
      for (const list of lists) yield* readJsonBatches(list);
    }
    return { setup, total: lists.reduce((sum, { count }) => sum + count, 0), batches: batches() };
  },

  reader(setup, batch) {
    const { prefix, fileNames } = setup.get(batch.path) as FileImages;
    return objectReader(batch, 'id', (fields, id) => {
      const imageId = idIn(fields, 'image_id', 'missing-image');
      const fileName = fileNames.get(imageId);
      if (fileName === undefined && fileNames.size > 0 && !fileNames.has(imageId)) {
        throw new BoxwoodError('missing-image', `its image, ${imageId}, is not among the file's "images"`);
      }
      return { id, text: textIn(fields, 'caption'), image: { id: imageId, fileName, prefix }, fields };
    });
  },
};

async function readFileNames(images: JsonList | undefined): Promise<FileImages['fileNames']> {
  const fileNames: FileImages['fileNames'] = new Map();
  for await (const batch of images ? readJsonBatches(images) : []) {
    const [ids, names] = pickMembers(batch, ['id', 'file_name']);
    names.forEach((name, index) =>
      fileNames.set(idText(ids[index]) ?? '', typeof name === 'string' ? name : undefined),
    );
  }
  return fileNames;
}
