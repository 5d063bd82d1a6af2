// Named arrays, whatever the container: npz, an npy dict, a pickle, a torch file, safetensors, HDF5, a msgpack value.
import { sliceRows, type NdArray } from '../arrays/ndarray.ts';
import { isObjectArray } from '../python/pickle.ts';

/** A value is an array, a list, a further bag or a scalar. `asArray`, `asList` and `asBag` tell which. */
export class Bag {
  /** In stored order, without reading any value. */
  readonly names: () => string[];
  /** Undefined for a name that is absent. */
  readonly get: (name: string) => unknown;

  constructor(names: () => string[], get: (name: string) => unknown) {
    this.names = names;
    this.get = get;
  }
}

/** An array that may still be in its file. Asking for `bytes` reads all of it. */
export interface BagArray extends NdArray {
  /** Reads only [start, end) along the first axis. */
  rows?(start: number, end: number): NdArray;
  /** All rows in order, where they are compressed together and so cannot be read apart. */
  stream?(): AsyncIterable<NdArray>;
}

/** Text or objects that are still in their file. Asking for `items` reads them. */
export interface BagList {
  /** For people: `text`, or NumPy's `<U8`. */
  dtype: string;
  shape: number[];
  readonly items: unknown[];
}

export function asArray(value: unknown): BagArray | undefined {
  return typeof value === 'object' && value !== null && 'bytes' in value && 'dtype' in value
    ? (value as BagArray)
    : undefined;
}

/** A Python list or tuple, or an array of text or objects. */
export function asList(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  return isObjectArray(value) && value.shape.length > 0 ? value.items : undefined;
}

/** `np.save` wraps whatever is no array, such as a dict, in one without axes. */
export function unwrapped(value: unknown): unknown {
  return isObjectArray(value) && value.shape.length === 0 ? value.items[0] : value;
}

/** A dict's keys become text, and an entry that is None counts as absent. */
export function asBag(wrapped: unknown): Bag | undefined {
  const value = unwrapped(wrapped);
  if (!(value instanceof Map)) return value instanceof Bag ? value : undefined;
  const values = new Map<string, unknown>();
  for (const [key, item] of value) if (item !== null) values.set(textOf(key), item);
  return new Bag(
    () => [...values.keys()],
    (name) => values.get(name),
  );
}

/** A key or an id, which Python 2 and LMDB give as bytes. */
export function textOf(value: unknown): string {
  return String(value instanceof Uint8Array ? Buffer.from(value) : value);
}

/** Rows [start, end), in memory. Like a NumPy slice, it stops at the last row. */
export function rowsOf(array: BagArray, start: number, end: number): NdArray {
  return array.rows ? array.rows(start, end) : sliceRows(array, start, end);
}

/** All rows in order, in pieces of `rows` unless the container has pieces of its own. */
export async function* piecesOf(array: BagArray, rows: number): AsyncGenerator<NdArray> {
  if (array.stream) return yield* array.stream();
  for (let start = 0; start < array.shape[0]; start += rows) yield rowsOf(array, start, start + rows);
}

/** Everything but the bags, down to `levels` of them, with names such as `state_dict.weight` or `group/ids`. */
export function* valuesIn(bag: Bag, separator: string, levels: number): Generator<[name: string, value: unknown]> {
  for (const name of levels > 0 ? bag.names() : []) {
    const value = bag.get(name);
    const inner = value instanceof Map || value instanceof Bag ? asBag(value) : undefined;
    if (!inner) yield [name, value];
    else for (const [rest, item] of valuesIn(inner, separator, levels - 1)) yield [name + separator + rest, item];
  }
}
