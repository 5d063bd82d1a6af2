// Tells one array for each id, `{"1.jpg": vector}`, from a few named arrays, `{"embeddings": matrix, "ids": list}`.
import { asArray, Bag, textOf } from '../../../formats/bags/bag.ts';
import { commonest } from '../../../formats/tables/commonest.ts';
import { namesFile } from '../../../formats/tables/row-likeness.ts';
import { ID_NAMES, VECTOR_NAMES } from './named-arrays.ts';
import { isFlatVector, shapeOfVector } from './rows.ts';

export const MEGATRON_KEY = 'embed_data';
const LEVELS = 6;
const FIELD_NAME = /^([a-z]+_)*(emb|embeddings?|vec|vectors?|feats?|features?)$/i;
/** The others are then reported as bad rows. */
const LEAST_SHARE_ALIKE = 0.75;

/** Of a dict, or without `keys` of a list. */
export interface Items {
  keys?: unknown[];
  values: unknown[];
}

type Entry = [key: unknown, value: unknown];

export function isDict(value: unknown): value is Map<unknown, unknown> | Bag {
  return value instanceof Map || value instanceof Bag;
}

export function entriesOf(dict: Map<unknown, unknown> | Bag): Entry[] {
  return dict instanceof Map ? [...dict] : dict.names().map((name) => [name, dict.get(name)]);
}

/** Undefined unless the keys of `content`, or of its entry `column`, are ids. Nested keys give ids such as `cats/1.jpg`. */
export function itemsById(content: unknown, column?: string): (Items & { unread: string[] }) | undefined {
  if (!isDict(content)) return undefined;
  const top = entriesOf(content);
  const wrapper = wrapperAmong(top, column);
  if (!wrapper && column !== undefined && top.some(([key]) => textOf(key) === column)) return undefined;
  const dict = (wrapper?.[1] ?? content) as Map<unknown, unknown> | Bag;
  const entries = withoutAttributes(dict, wrapper ? entriesOf(dict) : top);
  const unread = wrapper ? top.filter((entry) => entry !== wrapper).map(([key]) => textOf(key)) : [];
  const itemsOf = (found: Entry[]): Items & { unread: string[] } => ({
    keys: found.map(([key]) => key),
    values: found.map(([, value]) => value),
    unread,
  });
  const isFlat = dict instanceof Map && entries.length > 0 && entries.every(([, value]) => isFlatVector(value));
  const field = wrapper ? undefined : column;
  if (isFlat || areRows(entries, field)) return itemsOf(entries);
  const leaves = field === undefined ? leavesOf(entries, LEVELS) : [];
  return areVectors(leaves) ? itemsOf(leaves) : undefined;
}

/** The entry that holds all the vectors, as in `{"embeddings": {"1.jpg": vector}, "model": "clip"}`. */
function wrapperAmong(entries: Entry[], column: string | undefined): Entry | undefined {
  const dicts = entries.filter(([, value]) => isDict(value));
  const named = dicts.find(([key]) => textOf(key) === (column ?? MEGATRON_KEY));
  if (named || column !== undefined || dicts.length !== 1 || entries.some(([, value]) => isMatrix(value))) return named;
  return dicts.find(([key]) => VECTOR_NAMES.includes(textOf(key)));
}

/** An HDF5 group's attributes are no rows. */
function withoutAttributes(dict: unknown, entries: Entry[]): Entry[] {
  return dict instanceof Bag ? entries.filter(([, value]) => typeof value === 'object') : entries;
}

function leavesOf(entries: Entry[], levels: number): Entry[] {
  return entries.flatMap(([key, value]): Entry[] => {
    if (!isDict(value) || levels === 0) return [[key, value]];
    const inner = leavesOf(withoutAttributes(value, entriesOf(value)), levels - 1);
    return inner.map(([rest, leaf]) => [`${textOf(key)}/${textOf(rest)}`, leaf]);
  });
}

function isMatrix(value: unknown): boolean {
  if (shapeOfVector(value)) return false;
  return Array.isArray(value) ? shapeOfVector(value[0]) !== undefined : (asArray(value)?.shape.length ?? 0) > 1;
}

/** A dict for each id, with the vector in one of its fields. */
function areRows(entries: Entry[], column: string | undefined): boolean {
  const hasField = ([, value]: Entry): boolean =>
    isDict(value) &&
    entriesOf(value).some(([key, item]) => {
      const name = textOf(key);
      return (column === undefined ? FIELD_NAME.test(name) : name === column) && shapeOfVector(item) !== undefined;
    });
  const sample = entries.slice(0, 20);
  return (
    sample.length > Number(column === undefined) && sample.filter(hasField).length >= LEAST_SHARE_ALIKE * sample.length
  );
}

function areVectors(leaves: Entry[]): boolean {
  const names = leaves.map(([key]) => textOf(key));
  if (names.some((name) => VECTOR_NAMES.includes(name) || ID_NAMES.includes(name))) return false;
  if (leaves.some(([, value]) => isMatrix(value))) return false;
  const shapes = leaves.flatMap(([, value]) => shapeOfVector(value) ?? []);
  const dim = commonest(shapes.map((shape) => shape.dim));
  const alike = shapes.filter((shape) => shape.dim === dim);
  if (alike.length === 0 || alike.length < LEAST_SHARE_ALIKE * leaves.length) return false;
  if (names.every((name) => namesFile(name) || (names.length > 1 && /\d/.test(name)))) return true;
  // Two matrices of one row each are more likely two kinds of vector, such as an image's and a text's.
  const least = leaves.every(([, value]) => isFlatVector(value)) ? 2 : 3;
  return alike.length >= least && alike.every(({ isFloat }) => isFloat);
}
