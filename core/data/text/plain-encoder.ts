// The shortcut for the commonest records: native code turns JSON straight into msgpack. Whatever is unusual about an
// item, bad input included, makes it stop there and leave that item to the general path.
import { ByteWriter } from '../../formats/bytes/byte-writer.ts';
import { writeMsgpack } from '../../formats/python/python-msgpack.ts';
import { textAddon, type NativeEncoder } from '../../native/text.ts';
import type { ImageResolver } from './image-resolver.ts';
import type { PlainItems } from './sources/source.ts';
import type { Tokenizer, WordPieceSpec } from './tokenizers/tokenizer.ts';

/** More than the largest record or entry that the native code makes. */
const ROOM_PER_ITEM = 2048;
const ITEMS_OF_ROOM = 256;

interface Parts {
  spec: WordPieceSpec;
  tokenizer(): Tokenizer;
  resolver: ImageResolver;
  piecesField: string;
}

export class PlainEncoder {
  readonly #parts: Parts;
  readonly #lengths = new Uint32Array(2);
  #native: NativeEncoder | undefined;
  #usualIds: Float64Array | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Appends records and entries from item `from` on. Returns the first item that it did not do. */
  encodeFrom(items: PlainItems, from: number, records: ByteWriter, entries: ByteWriter): number {
    const native = this.#encoderFor(items);
    const lengths = this.#lengths;
    const { bytes, ends } = items.batch;
    for (let item = from; ;) {
      lengths.set([records.length, entries.length]);
      const room = ITEMS_OF_ROOM * ROOM_PER_ITEM;
      const last = Math.min(ends.length, item + ITEMS_OF_ROOM);
      item = native.encode(bytes, ends, item, last, records.reserve(room), entries.reserve(room), lengths);
      [records.length, entries.length] = lengths;
      if (item < last || item === ends.length) return item;
    }
  }

  #encoderFor({ mapping, usualIds, prefix, imageOf }: PlainItems): NativeEncoder {
    const { spec, tokenizer, resolver, piecesField } = this.#parts;
    const word = new ByteWriter(1024);
    this.#native ??= new (textAddon().Encoder)(
      spec.pieces.map((piece) => piece.replaceAll('\n', ' ')).join('\n'),
      spec.lowerCase,
      [mapping.id, mapping.text, mapping.image, piecesField],
      (text) => {
        const { ids, pieces } = tokenizer().encode(text);
        for (const id of ids) writeMsgpack(word, id);
        const idBytes = word.length;
        for (const piece of pieces) writeMsgpack(word, piece);
        return [ids.length, idBytes, word.take()];
      },
    );
    // Each file has images of its own.
    if (this.#usualIds !== usualIds) {
      this.#usualIds = usualIds;
      const lead = resolver.claimUsual(prefix, usualIds);
      this.#native.setImages(lead ?? '', lead === undefined ? new Float64Array() : usualIds, (id) => {
        try {
          return resolver.resolve(imageOf(id));
        } catch {
          return ''; // The general path meets the same error, and reports it.
        }
      });
    }
    return this.#native;
  }
}
