// Karpathy's splits of COCO and Flickr: `images`, each with its filename, split and sentences.
import { BoxwoodError } from '../../../base/errors.ts';
import { PassedOverList } from '../../../base/passed-over.ts';
import { readJsonBatches, type JsonBatch, type JsonList } from '../../../formats/json/json-outline.ts';
import { imageIdOf } from '../../images/image-names.ts';
import { idIn, listWith, objectReader, objectsIn, textIn } from './items.ts';
import type { AnnotationFile, TextFormat } from './source.ts';
import { chosenSplits, otherSplit } from './splits.ts';

interface ImageBatch {
  batch: JsonBatch;
  firstRow: number;
}

function imagesOf(file: AnnotationFile): JsonList | undefined {
  const list = listWith(file, 'images', 'sentences');
  const sentences = list?.first instanceof Map ? list.first.get('sentences') : undefined;
  return Array.isArray(sentences) && typeof sentences[0] !== 'string' ? list : undefined;
}

export const karpathy: TextFormat<string[] | undefined, ImageBatch> = {
  name: 'Karpathy splits',
  task: 'captions',
  piecesField: 'toked_caption',

  recognize: (file) =>
    imagesOf(file) && {
      title: 'Karpathy splits',
      mapping: { id: 'sentid', text: 'raw', image: 'filename' },
      hasSplits: true,
    },

  open(files, options, context) {
    async function* batches(): AsyncGenerator<ImageBatch> {
      for (const file of files) {
        let firstRow = 0;
        for await (const batch of readJsonBatches(imagesOf(file) as JsonList)) {
          const count = batch.ends.length; // Its buffers move to another thread.
          yield { batch, firstRow };
          firstRow += count;
        }
      }
    }
    return Promise.resolve({ setup: chosenSplits(files[0], options, context), batches: batches() });
  },

  reader(splits, { batch, firstRow }) {
    const passedOver = new PassedOverList();
    const splitsMet = new Set<string>();
    const reader = objectReader(batch, 'filename', (image, index) => {
      const cause = otherSplit(image.get('split'), splits, splitsMet);
      if (cause) {
        passedOver.add(cause, { path: batch.path, row: firstRow + index });
        return [];
      }
      const fileName = textIn(image, 'filename');
      const number = imageIdOf(fileName);
      const sentences = objectsIn(image, 'sentences');
      if (sentences.length === 0) throw new BoxwoodError('missing-field', 'the image has no sentences');
      return sentences.map((fields) => ({
        id: idIn(fields, 'sentid'),
        text: textIn(fields, 'raw'),
        // COCO's file names say their split. Flickr's are bare numbers.
        image: { id: number ?? fileName, fileName, prefix: image.has('cocoid') ? 'coco_val2014' : 'flickr30k' },
        fields: fields.set('image_id', number === undefined ? fileName : Number(number)),
      }));
    });
    return { ...reader, passedOver, splitsMet };
  },
};
