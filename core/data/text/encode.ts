// The work of each thread: parse a batch, tokenise it, name its images and encode its records.
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../../base/errors.ts';
import type { PassedOver } from '../../base/passed-over.ts';
import { release } from '../../base/release.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import { ByteWriter } from '../../formats/bytes/byte-writer.ts';
import { writeLz4Frame } from '../../formats/bytes/lz4-frame.ts';
import { writeMsgpack } from '../../formats/python/python-msgpack.ts';
import { checkKey } from '../../storage/lmdb/lmdb-writer.ts';
import { appendEntry } from './entries.ts';
import { givenTokens } from './given-tokens.ts';
import type { Claims } from './image-claims.ts';
import { ImageResolver, type ImageNaming } from './image-resolver.ts';
import { PlainEncoder } from './plain-encoder.ts';
import { formatNamed } from './sources/formats.ts';
import type { BatchReader, Example } from './sources/source.ts';
import { placeAt, type ItemPlaces } from '../../formats/tables/table.ts';
import { createTokenizer } from './tokenizers/load.ts';
import type { Tokenizer, TokenizerSpec } from './tokenizers/tokenizer.ts';
import type { PackedTexts } from './write-text-db.ts';

export interface EncodeSettings {
  format: string;
  sourceSetup: unknown;
  tokenizer: TokenizerSpec;
  naming: ImageNaming;
  skipBad: boolean;
  /** Leaves out the native shortcut, which must give the same bytes. */
  generalOnly?: boolean;
}

export interface EncodedBatch extends PackedTexts {
  places: ItemPlaces;
  errors: { item: number; error: ErrorData }[];
  passedOver: PassedOver[];
  splitsMet?: Set<string>;
  claims: Claims;
}

export const encodeTexts = defineTask<EncodeSettings, unknown, EncodedBatch>(
  import.meta.url,
  'encodeTexts',
  (settings) => {
    const format = formatNamed(settings.format);
    let made: Tokenizer | undefined;
    const tokenizer = (): Tokenizer => (made ??= createTokenizer(settings.tokenizer));
    const resolver = new ImageResolver(settings.naming);
    const records = new ByteWriter();
    const entries = new ByteWriter();
    const shortcut =
      settings.tokenizer.kind === 'word-piece' && !settings.generalOnly
        ? new PlainEncoder({ spec: settings.tokenizer, tokenizer, resolver, piecesField: format.piecesField })
        : undefined;

    function encode({ id, text, tokens, image, fields, laterFields }: Example, item: number): void {
      checkKey(id);
      const images = Array.isArray(image) ? image.map((one) => resolver.resolve(one)) : resolver.resolve(image);
      const { ids, pieces } = tokens ? givenTokens(tokens, tokenizer()) : tokenizer().encode(text);
      if (ids.length === 0 || (!tokens && text.trim() === '')) {
        throw new BoxwoodError('bad-value', 'the text is empty, which would crash training');
      }
      if (pieces) fields.set(format.piecesField, pieces);
      fields.set('input_ids', ids);
      if (!laterFields?.has('img_fname')) fields.set('img_fname', images);
      laterFields?.forEach((value, name) => fields.set(name, name === 'img_fname' ? images : value));
      writeLz4Frame(records, () => writeMsgpack(records, fields));
      appendEntry(entries, { item, recordEnd: records.length, tokenCount: ids.length, id, images });
    }

    return (batch) => {
      const reader = format.reader(settings.sourceSetup, batch);
      const { places, plain } = reader;
      const errors: EncodedBatch['errors'] = [];
      function attempt(item: number, id: string | undefined, work: () => void): void {
        const start = records.length;
        try {
          work();
        } catch (thrown) {
          // After broken JSON nobody knows where the next item starts.
          if ((thrown as BoxwoodError).code === 'bad-json' && !reader.isLineWise) throw thrown;
          records.length = start;
          const error = toBoxwoodError(thrown, { ...placeAt(places, item), key: id ?? idOfBadItem(reader, item) });
          errors.push({ item, error: error.toData() });
        }
      }
      for (let item = 0; item < reader.count && (settings.skipBad || errors.length === 0); item++) {
        if (plain && shortcut) item = shortcut.encodeFrom(plain, item, records, entries);
        if (item === reader.count) break;
        let examples: Example[] = [];
        attempt(item, undefined, () => (examples = reader.read(item)));
        for (const example of examples) attempt(item, example.id, () => encode(example, item));
      }
      if (plain) release(plain.batch.bytes);
      const passedOver = reader.passedOver?.entries ?? [];
      return {
        places,
        errors,
        passedOver,
        splitsMet: reader.splitsMet,
        claims: resolver.takeClaims(),
        records: records.take(),
        entries: entries.take(),
      };
    };
  },
);

function idOfBadItem(reader: BatchReader, item: number): string | undefined {
  try {
    return reader.idOf(item);
  } catch {
    return undefined;
  }
}
