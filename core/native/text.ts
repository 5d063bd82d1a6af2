import { addonLoader } from './load.ts';

/** What `scanLists` meets. After the last two it goes no further. */
export const MARK = { listStart: 0, itemEnd: 1, listEnd: 2, emptyListEnd: 3, notJson: 4, broken: 5 };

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
  /** The texts' positions in the bytewise order of their ids. */
  order(): Uint32Array;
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
  /** Three numbers for each `MARK`: it, its position and the newlines so far. `state` is `State` in json-lists.h. */
  scanLists(chunk: Uint8Array, state: Uint32Array): Uint32Array;
  /** Fills `spans` with where each member's name and value start and end. The count, or -1 if this is no object. */
  findMembers(text: Uint8Array, spans: Uint32Array): number;
  readWholeNumbers(text: Uint8Array, spans: Uint32Array, numbers: Uint32Array): void;
  /** See `JsonMembers.joinNames`. Every list ends in `],\n[`. Undefined if a name has 64 KiB or more. */
  joinNames(
    objects: [text: Uint8Array, spans: Uint32Array][],
    ...lists: [objectEnds: Uint32Array, rows: Uint32Array, order: Uint32Array, starts: Uint32Array, ends: Uint32Array]
  ): Buffer | undefined;
}

export const textAddon: () => TextAddon = addonLoader('text');
