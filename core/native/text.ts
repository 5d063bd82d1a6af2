import { addonLoader } from './load.ts';

export interface NativeEncoder {
  /** Images with these ids get `lead`, 12 digits and `.npz`. `keyOf` names the others, or gives an empty text. */
  setImages(lead: string, usualIds: Float64Array, keyOf: (id: string) => string): void;
  /** Appends to both buffers at `lengths`, and advances those. Returns the item at which it stopped. */
  encode(
    bytes: Uint8Array,
    ends: Uint32Array,
    from: number,
    to: number,
    records: Uint8Array,
    entries: Uint8Array,
    lengths: Uint32Array,
  ): number;
}

/** The texts of one DB, in the order that they arrived. */
export interface TextList {
  /**
   * Takes entries as core/data/text/entries.ts packs them, with records to copy or their offset in a file. Returns those
   * that it left out because their ids are taken.
   */
  add(entries: Uint8Array, records: Uint8Array | number): { item: number; id: string }[];
  has(id: string): boolean;
  count(): number;
  lengths(): Uint32Array;
  /** The JSON of a side file's members from `next[0]` on, until it fills about `bytes`. Empty when there are no more. */
  members(file: 'lengths' | 'images' | 'texts', next: Uint32Array, bytes: number): Buffer;
  /** Writes the LMDB on another thread; call it once. `descriptor` is the records' file. `done[0]` shows progress. */
  writeLmdb(folder: string, descriptor: number, done: Uint32Array, cancel: Uint8Array): Promise<void>;
}

/** The C++ in `core/native/text`. */
export interface TextAddon {
  /** `tokenize` takes the words that are not plain ASCII, and gives their ids and then their pieces as msgpack. */
  Encoder: new (
    vocabulary: string,
    lowerCase: boolean,
    fields: [id: string, text: string, image: string, pieces: string],
    tokenize: (word: string) => [count: number, idBytes: number, packed: Uint8Array],
  ) => NativeEncoder;
  TextList: new () => TextList;
  /** For each of COCO's images: its id if its file_name is `lead`, that id in 12 digits and `.jpg`, or else -1. */
  usualImageIds(bytes: Uint8Array, ends: Uint32Array, lead: string): Float64Array;
  /**
   * Passes over whole items of a JSON list, from the start of one. For each comma that follows one it writes the comma's
   * position and the newlines so far. Returns the number of items.
   */
  skipItems(chunk: Uint8Array, from: number, found: Uint32Array): number;
}

export const textAddon: () => TextAddon = addonLoader('text');
