// The ways in which one container holds many images. They know fields, and nothing of containers.
import { BoxwoodError } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { valuesOf } from '../../../formats/arrays/array-values.ts';
import { asArray, asBag, asList, Bag, rowsOf, textOf, unwrapped } from '../../../formats/bags/bag.ts';
import { isImage, namesRegions, SPELLINGS, spellingOf } from './named-fields.ts';

export interface ListedImage {
  name: string;
  index: number;
  /** Where the rows of all images are laid end to end. */
  rows?: [start: number, end: number];
}

/** What the file says about names, where its content does not. */
export interface NameSources {
  stem: string;
  /** From a table of ids beside the file. With `isNeeded`, its absence is an error. */
  table(count: number, isNeeded: boolean): ListedImage[] | undefined;
}

export interface SetLayout {
  title: string;
  /** The project that publishes HDF5 files in this layout. */
  knownFrom?: string;
  matches(set: Bag): boolean;
  /** `fields` is handed on to `image`, which then need not list the names of a large set again. */
  list(set: Bag, sources: NameSources): { images: ListedImage[]; fields?: string[] };
  /** The fields of one image. */
  image(set: Bag, image: ListedImage, fields: string[], count: number): unknown;
}

const IMAGE_IDS = [
  'image_id',
  'image_ids',
  'img_id',
  'img_ids',
  'image_name',
  'image_names',
  'file_name',
  'file_names',
];
/** Only `IMAGE_IDS` prove that there are several images: in one image's arrays, `ids` may number its classes or boxes. */
const IDS = [...IMAGE_IDS, 'ids', 'id', 'keys', 'names'];
const PER_IMAGE = [...SPELLINGS.width, ...SPELLINGS.height, ...SPELLINGS.count];
const ROW_RANGES = 'pos_boxes';
const FIELDS = new Set([...Object.values(SPELLINGS).flat(), ROW_RANGES]);
const NAMED_FEATURES = new RegExp(`^(.+?[_/.])(${SPELLINGS.features.join('|')})$`);
/** A few entries of a set may be something else, such as its version. */
const ENTRIES_TRIED = 8;

function fieldOf(set: Bag, thing: 'features' | 'count'): unknown {
  const name = spellingOf(set.names(), thing);
  return name && set.get(name);
}

function lengthOf(value: unknown): number | undefined {
  return asArray(value)?.shape[0] ?? asList(value)?.length;
}

/** Of an array, of lists within lists, or of one value. */
function flatValues(value: unknown): unknown[] {
  const array = asArray(value);
  return array ? Array.from(valuesOf(array) as ArrayLike<unknown>) : (asList(value)?.flatMap(flatValues) ?? [value]);
}

function idsIn(bag: Bag | undefined, spellings = IDS): string[] {
  const name = spellings.find((one) => bag?.names().includes(one));
  return name ? flatValues(unwrapped(bag?.get(name))).map(textOf) : [];
}

/** The images of a set whose fields have an entry for each. */
function listByIds(set: Bag, count: number, { table }: NameSources): { images: ListedImage[]; fields: string[] } {
  const names = set.names();
  const idField = IDS.find((name) => names.includes(name));
  // ban-vqa's loader goes by the table, whatever else the file holds.
  const tabled = !idField || names.includes('image_features') ? table(count, !idField) : undefined;
  const images = tabled ?? listed(idsIn(set));
  if (images.length !== count) {
    const reason = `it has ${counted(images.length, 'id')}, but there are ${counted(count, 'image')}`;
    throw new BoxwoodError('shape-mismatch', reason, { field: idField });
  }
  // ban-vqa has its boxes twice.
  const copy = names.includes('spatial_features') && 'image_bb';
  return { images, fields: names.filter((name) => ![idField, ROW_RANGES, copy].includes(name)) };
}

/** One image's entry of a field. A single value, such as the width of all photos, holds for every image. */
function entryOf(set: Bag, field: string, index: number, count: number): unknown {
  const value = set.get(field);
  const length = lengthOf(value);
  if (length === undefined) return value;
  if (length !== count) {
    throw new BoxwoodError('shape-mismatch', `its length is ${length}, but there are ${counted(count, 'image')}`, {
      field,
    });
  }
  const array = asArray(value);
  return array ? { ...rowsOf(array, index, index + 1), shape: array.shape.slice(1) } : asList(value)?.[index];
}

const stacked: SetLayout = {
  title: 'with a fixed box count',
  knownFrom: 'ban-vqa',
  matches(set) {
    const features = fieldOf(set, 'features');
    const first = asList(features)?.[0];
    const axes = asArray(features)?.shape.length ?? 1 + (asArray(first)?.shape.length ?? 0);
    return namesRegions(set.names()) && (axes === 3 || Array.isArray(asList(first)?.[0]));
  },
  list: (set, sources) => listByIds(set, lengthOf(fieldOf(set, 'features')) ?? 0, sources),
  image: (set, { index }, fields, count) =>
    new Bag(
      () => fields,
      (field) => entryOf(set, field, index, count),
    ),
};

const endToEnd: SetLayout = {
  title: 'with adaptive box counts',
  knownFrom: 'ban-vqa',
  matches(set) {
    if (!namesRegions(set.names()) || !asArray(fieldOf(set, 'features'))) return false;
    return (
      set.names().includes(ROW_RANGES) ||
      (lengthOf(fieldOf(set, 'count')) ?? 0) > 1 ||
      new Set(idsIn(set, IMAGE_IDS)).size > 1
    );
  },
  list(set, sources) {
    const ranges = rowRangesOf(set);
    const { images, fields } = listByIds(set, ranges.length, sources);
    return { images: images.map((image) => ({ ...image, rows: ranges[image.index] })), fields };
  },
  image(set, { index, rows: [start, end] = [0, 0] }, fields, count) {
    const rows = lengthOf(fieldOf(set, 'features')) ?? 0;
    if (!(start >= 0 && start <= end && end <= rows))
      throw new BoxwoodError('shape-mismatch', `its rows are ${start} to ${end}, but there are ${rows}`);
    const get = (field: string): unknown => {
      if (PER_IMAGE.includes(field)) return entryOf(set, field, index, count);
      const array = asArray(set.get(field));
      if (!array || array.shape[0] === rows) return array && rowsOf(array, start, end);
      throw new BoxwoodError('shape-mismatch', `it has ${array.shape[0]} rows, but the features have ${rows}`, {
        field,
      });
    };
    return new Bag(() => fields, get);
  },
};

function rowRangesOf(set: Bag): [start: number, end: number][] {
  const length = lengthOf(set.get(ROW_RANGES));
  if (length !== undefined) {
    const bounds = flatValues(set.get(ROW_RANGES)).map(Number);
    if (bounds.length === 2 * length)
      return Array.from({ length }, (_, index) => [bounds[2 * index], bounds[2 * index + 1]]);
    throw new BoxwoodError('shape-mismatch', 'it must have a start and an end for each image', { field: ROW_RANGES });
  }
  const counts = flatValues(fieldOf(set, 'count')).map(Number);
  if (counts.length < 2)
    throw new BoxwoodError(
      'missing-field',
      `it has several images, but no num_boxes or ${ROW_RANGES} says where each ends`,
    );
  let rows = 0;
  const ranges = counts.map((count): [number, number] => [rows, (rows += count)]);
  const held = lengthOf(fieldOf(set, 'features'));
  if (rows === held) return ranges;
  throw new BoxwoodError('shape-mismatch', `the box counts add up to ${rows}, but there are ${held} rows`);
}

const byField: SetLayout = {
  title: 'with a group for each field',
  matches: (set) => namesRegions(set.names()) && asBag(fieldOf(set, 'features')) !== undefined,
  list: (set) => ({ images: listed(asBag(fieldOf(set, 'features'))?.names() ?? []), fields: set.names() }),
  image: (set, { name }, fields) =>
    new Bag(
      () => fields,
      (field) => {
        const value = set.get(field);
        return value instanceof Bag ? value.get(name) : lengthOf(value) === undefined ? value : undefined;
      },
    ),
};

export const ONE_IMAGE: SetLayout = {
  title: 'for each image',
  matches: (set) => namesRegions(set.names()) || (set.names().includes('info') && isImage(set)),
  list: (_set, { stem }) => ({ images: listed([stem]) }),
  image: (set) => set,
};

/** `42_features` and `42_boxes` as in meshed-memory, or `42/features`. `fields` are such ends, with their separator. */
const prefixed: SetLayout = {
  title: 'with datasets for each image',
  knownFrom: 'meshed-memory',
  matches: (set) => featuresEnding(set.names()) !== undefined,
  list(set) {
    const names = set.names();
    const end = featuresEnding(names) as string;
    const ids = new Set(names.filter((name) => name.endsWith(end)).map((name) => name.slice(0, -end.length)));
    const fields = names.map((name) => {
      const cut = [...name.matchAll(/[_/.]/g)].findLast(({ index }) => ids.has(name.slice(0, index)))?.index;
      return cut === undefined ? end[0] + name : name.slice(cut);
    });
    return { images: listed([...ids]), fields: [...new Set(fields)] };
  },
  image: (set, { name }, fields) =>
    new Bag(
      () => fields.map((field) => field.slice(1)),
      (field) => set.get(name + fields[0][0] + field),
    ),
};

/** Such as `_features`: the first that has boxes under the same prefix. */
function featuresEnding(names: string[]): string | undefined {
  const all = new Set(names);
  for (const name of names) {
    const prefix = NAMED_FEATURES.exec(name)?.[1];
    if (prefix && SPELLINGS.boxes.some((boxes) => all.has(prefix + boxes))) return name.slice(prefix.length - 1);
  }
  return undefined;
}

const keyed: SetLayout = {
  title: 'with an entry for each image',
  matches: (set) =>
    set
      .names()
      .slice(0, ENTRIES_TRIED)
      .some((name) => !SPELLINGS.features.includes(name) && isImage(set.get(name))),
  list(set) {
    const names = set.names().filter((name) => typeof set.get(name) === 'object');
    if (!(set instanceof ListedSet)) return { images: listed(names) };
    const images = names.map((position) => {
      const [name] = idsIn(asBag(set.get(position)));
      if (name !== undefined) return { name, index: Number(position) };
      throw new BoxwoodError('missing-field', 'this item of the list has no image_id', { row: Number(position) });
    });
    return { images };
  },
  image: (set, { name, index }) => set.get(set instanceof ListedSet ? String(index) : name),
};

/** A list, whose positions are not the names of its images. */
class ListedSet extends Bag {}

function listed(names: string[]): ListedImage[] {
  return names.map((name, index) => ({ name, index }));
}

/** The first that matches wins. */
export const SET_LAYOUTS: SetLayout[] = [stacked, endToEnd, byField, ONE_IMAGE, prefixed, keyed];

/** The content of a container as a set. Each field is opened once, since that may mean inflating it. */
export function setOf(content: unknown): Bag | undefined {
  const list = asList(content);
  if (list)
    return new ListedSet(
      () => Array.from(list.keys(), String),
      (position) => list[Number(position)],
    );
  const bag = asBag(content);
  if (!bag) return undefined;
  let names: string[] | undefined;
  const opened = new Map<string, unknown>();
  const get = (name: string): unknown => {
    if (!FIELDS.has(name)) return bag.get(name);
    if (!opened.has(name)) {
      const value = bag.get(name);
      opened.set(name, value instanceof Map ? asBag(value) : value);
    }
    return opened.get(name);
  };
  return new Bag(() => (names ??= bag.names()), get);
}

/** The layout of a set, and the groups that lead to it where it is all that they hold, as in `{"train": …}`. */
export function findLayout(
  content: unknown,
  groups: string[] = [],
): { layout: SetLayout; set: Bag; groups: string[] } | undefined {
  const set = setOf(content);
  if (!set) return undefined;
  const [first, second] = set.names();
  const isGroup = first !== undefined && second === undefined && !(set instanceof ListedSet) && groups.length < 4;
  const nested = isGroup && findLayout(set.get(first), [...groups, first]);
  if (nested && nested.layout !== ONE_IMAGE) return nested;
  const layout = SET_LAYOUTS.find((one) => one.matches(set));
  return layout && { layout, set, groups };
}
