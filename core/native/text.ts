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

/** Strings in UTF-8, end to end. */
export interface PackedKeys {
  bytes: Uint8Array;
  ends: Uint32Array;
}

/** See `KeyTable`. */
export interface NativeKeyTable {
  count(): number;
  at(row: number): string;
  add(key: string): number;
  find(key: string): number;
  pushAll(bytes: Uint8Array, ends: Uint32Array): void;
  addAll(bytes: Uint8Array, ends: Uint32Array): Uint32Array;
  findAll(bytes: Uint8Array, ends: Uint32Array, likelyRow: number): Int32Array;
  pack(rows: Uint32Array): PackedKeys;
  /** Takes up to `most` more keys into the index. True if that was all. */
  index(most: number): boolean;
  /** In place, on another thread. */
  sort(rows: Uint32Array, cancel: Uint8Array): Promise<void>;
  dropIndex(): void;
  clear(): void;
}

export interface SideFileSource {
  /** The JSON of a side file's members from `next[0]` on, until it fills about `bytes`. Empty when there are no more. */
  members(file: 'lengths' | 'images' | 'texts', next: Uint32Array, bytes: number): Buffer;
}

/** The texts of one DB, in the order that they arrived. */
export interface TextList extends SideFileSource {
  /**
   * Takes entries as core/data/text/entries.ts packs them, with records to copy or their offset in a file. Returns those
   * that it left out because their ids are taken.
   */
  add(entries: Uint8Array, records: Uint8Array | number): { item: number; id: string }[];
  has(id: string): boolean;
  count(): number;
  lengths(): Uint32Array;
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
  KeyTable: new () => NativeKeyTable;
  /** Takes what `SideFiles` in side-files.h takes. None of it may change while this is in use. */
  ChosenTexts: new (
    ids: NativeKeyTable,
    images: NativeKeyTable,
    ...arrays: [rows: Uint32Array, lengths: Uint32Array, uses: Uint32Array, lists: Uint32Array]
  ) => SideFileSource;
  /** For each of COCO's images: its id if its file_name is `lead`, that id in 12 digits and `.jpg`, or else -1. */
  usualImageIds(bytes: Uint8Array, ends: Uint32Array, lead: string): Float64Array;
  /** Three numbers for each `MARK`: it, its position and the newlines so far. `state` is `State` in json-lists.h. */
  scanLists(chunk: Uint8Array, state: Uint32Array): Uint32Array;
  /**
   * Fills `spans` with where each member's name and value start and end, and `reach` with the members that it began and
   * the byte at which it stopped. False if this is no object.
   */
  findMembers(text: Uint8Array, spans: Uint32Array, reach: Uint32Array): boolean;
  readWholeNumbers(text: Uint8Array, spans: Uint32Array, numbers: Uint32Array): void;
  /** Undefined if a name is odd or broken. */
  readNames(text: Uint8Array, spans: Uint32Array): PackedKeys | undefined;
  /** See `JsonMembers.strings`. */
  readStrings(text: Uint8Array, spans: Uint32Array, counts: Int32Array): PackedKeys;
  /** See `JsonMembers.joinNames`. Every list ends in `],\n[`. Undefined if a name has 64 KiB or more. */
  joinNames(
    objects: [text: Uint8Array, spans: Uint32Array][],
    ...lists: [objectEnds: Uint32Array, rows: Uint32Array, order: Uint32Array, starts: Uint32Array, ends: Uint32Array]
  ): Buffer | undefined;
}

export const textAddon: () => TextAddon = addonLoader('text');
