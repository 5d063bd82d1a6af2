// The parts of a FAISS file that change with its rows. The walk notes them, so that rows can be spliced in and out.

/** Fast-scan packs 4-bit codes in blocks of this shape. */
export interface Blocks {
  rows: number;
  bytes: number;
}

/** An inverted list. A plain one has its ids after its codes, and a packed one before them. */
export interface ListPlace {
  size: number;
  codesAt: number;
  idsAt: number;
}

/** Each takes the bytes from `start` to `end`. */
export type RowPart = { start: number; end: number } & (
  | { kind: 'count'; multiple: number }
  /** A length in elements, and then the rows. */
  | { kind: 'array'; rowBytes: number; elementBytes: number }
  | { kind: 'ids' }
  | { kind: 'blocks'; blocks: Blocks }
  /** `places` has the lists that hold any rows, in order. `code` is a code's bytes, or the shape of packed ones. */
  | { kind: 'lists'; lists: number; places: Map<number, ListPlace>; code: number | Blocks }
);
