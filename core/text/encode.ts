// The work of each thread: parse a batch, tokenise it, name its images and encode its records.
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../base/errors.ts';
import { ByteWriter } from '../formats/byte-writer.ts';
import { writeLz4Frame } from '../formats/lz4-frame.ts';
import { writeMsgpack } from '../formats/python-msgpack.ts';
import { defineTask } from '../parallel/tasks.ts';
import { checkKey } from '../storage/lmdb-writer.ts';
import { ImageResolver, type ImageNaming } from './image-resolver.ts';
import { formatNamed } from './sources/formats.ts';
import type { Example } from './sources/source.ts';
import { createTokenizer } from './tokenizers/load.ts';
import type { TokenizerSpec } from './tokenizers/tokenizer.ts';
import type { EncodedTexts } from './write-text-db.ts';

export interface EncodeSettings {
  format: string;
  sourceSetup: unknown;
  tokenizer: TokenizerSpec;
  naming: ImageNaming;
  skipBad: boolean;
}

export interface EncodedBatch extends EncodedTexts {
  path?: string;
  errors: ErrorData[];
}

export const encodeTexts = defineTask<EncodeSettings, unknown, EncodedBatch>(
  import.meta.url,
  'encodeTexts',
  (settings) => {
    const format = formatNamed(settings.format);
    const tokenizer = createTokenizer(settings.tokenizer);
    const resolver = new ImageResolver(settings.naming);
    const out = new ByteWriter();

    function encode({ id, text, image, fields, laterFields }: Example, into: EncodedBatch): void {
      checkKey(id);
      const imageKeys = Array.isArray(image) ? image.map((one) => resolver.resolve(one)) : resolver.resolve(image);
      const { ids, pieces } = tokenizer.encode(text);
      if (ids.length === 0) throw new BoxwoodError('bad-value', 'the text is empty, which would crash training');
      fields.set(format.piecesField, pieces).set('input_ids', ids).set('img_fname', imageKeys);
      laterFields?.forEach((value, name) => fields.set(name, value));
      writeLz4Frame(out, () => writeMsgpack(out, fields));
      into.ids.push(id);
      into.lengths.push(ids.length);
      into.images.push(imageKeys);
      into.ends.push(out.length);
    }

    return (batch) => {
      const reader = format.reader(settings.sourceSetup, batch);
      const { path } = reader.placeOf(0);
      const encoded: EncodedBatch = {
        path,
        ids: [],
        lengths: [],
        images: [],
        ends: [],
        records: out.take(),
        errors: [],
      };
      for (let index = 0; index < reader.count; index++) {
        const start = out.length;
        try {
          encode(reader.read(index), encoded);
        } catch (error) {
          // After broken JSON nobody knows where the next item starts.
          if ((error as BoxwoodError).code === 'bad-json') throw error;
          out.length = start;
          encoded.errors.push(toBoxwoodError(error, reader.placeOf(index)).toData());
          if (!settings.skipBad) break;
        }
      }
      return { ...encoded, records: out.take() };
    };
  },
);
