// Karpathy's splits of COCO and Flickr: `images`, each with its filename, split and sentences.
import { BoxwoodError } from '../../../base/errors.ts';
import { imageIdOf } from '../../images/image-names.ts';
import { idIn, listWith, objectsIn, textIn } from './items.ts';
import { openTables, rowReader, tableRecognition, type TableBatch } from './rows.ts';
import type { TextFormat } from './source.ts';

export const karpathy: TextFormat<undefined, TableBatch> = {
  name: 'Karpathy splits',
  task: 'captions',
  piecesField: 'toked_caption',

  recognize(file) {
    const { table } = file;
    const sentences = listWith(file, 'images', 'sentences') && table?.sample.at(0)?.get('sentences');
    if (!table || !Array.isArray(sentences) || typeof sentences[0] === 'string') return undefined;
    const mapping = { id: 'sentid', text: 'raw', image: 'filename' };
    return { ...tableRecognition(table, 'Karpathy splits', { mapping }), count: undefined };
  },

  open(files, options, context) {
    // A row is an image, and the fields of the mapping are inside it.
    const byImage = files.map((file) => ({ ...file, mapping: { id: 'filename' } }));
    return openTables(byImage, options, context);
  },

  reader: (_setup, batch) =>
    rowReader(batch, (image) => {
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
    }),
};
