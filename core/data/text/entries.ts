// What the side files say about each text, packed for the native code that gathers it.
import type { ByteWriter } from '../../formats/bytes/byte-writer.ts';

/** In place of a count: the image is one name, not a list. */
const SINGLE_IMAGE = 0xffffffff;

export interface TextEntry {
  /** Which item of its batch the text came from. */
  item: number;
  /** Where its record ends among the batch's records. It starts where the one before ends. */
  recordEnd: number;
  tokenCount: number;
  id: string;
  images: string | string[];
}

/** Little-endian u32s: item, record end, tokens, images. Then the id and the images, each as a u32 size and UTF-8. */
export function appendEntry(out: ByteWriter, { item, recordEnd, tokenCount, id, images }: TextEntry): void {
  const isSingle = typeof images === 'string';
  for (const value of [item, recordEnd, tokenCount, isSingle ? SINGLE_IMAGE : images.length]) {
    out.length = out.reserve(4).writeUInt32LE(value, out.length);
  }
  for (const text of isSingle ? [id, images] : [id, ...images]) {
    const start = (out.length += 4);
    out.appendText(text);
    out.bytes.writeUInt32LE(out.length - start, start - 4);
  }
}
