// From a name in a list, such as a file of ids or the ids of vectors, to the image key that it stands for.
import { crc32 } from 'node:zlib';
import { eachRow } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import type { KeyTable } from '../../formats/text/key-table.ts';
import { keysWithFolders } from './distinct-keys.ts';
import { parseImageName } from './image-names.ts';
import { NameIndex, type NameMatch } from './name-index.ts';

export class KeyFinder {
  readonly #keys: Set<string>;
  readonly #nameOf: (key: string) => string;
  #index: NameIndex | undefined;

  /** `nameOf` gives the name that a key was made from, where that is known. */
  constructor(keys: Iterable<string>, nameOf = (key: string): string => key) {
    this.#keys = new Set(keys);
    this.#nameOf = nameOf;
  }

  /** None, the one match, or the several that fit equally well. `prefix` is the set in which a name's number counts. */
  find(name: string, prefix?: string): NameMatch[] {
    return findKeys(
      name,
      prefix,
      (key) => this.#keys.has(key),
      () => (this.#index ??= new NameIndex(Array.from(this.#keys, (key) => [key, this.#nameOf(key)]))),
    );
  }
}

/** A `NameIndex` of some rows of a table, in 12 bytes a row: it chains the rows by their aliases' hashes. */
export async function indexNames(
  keys: KeyTable,
  rows: Uint32Array,
  nameOf: (key: string) => string,
  context: Pick<Context, 'signal'>,
): Promise<NameIndex> {
  // Links count from 1, two for each of the rows. `last` has each chain's newest.
  const [last, before] = [new Uint32Array(rows.length + 1), new Uint32Array(2 * rows.length + 1)];
  const chainOf = (alias: string): number => crc32(alias) % last.length;
  const index = new NameIndex([], (alias) => {
    const places = new Set<number>();
    for (let link = last[chainOf(alias)]; link > 0; link = before[link]) places.add((link - 1) >>> 1);
    return Array.from(places, (place) => keys.at(rows[place]))
      .reverse()
      .map((key) => [key, nameOf(key)]);
  });
  await eachRow(rows.length, context, (place) => {
    const key = keys.at(rows[place]);
    let link = 2 * place;
    index.add(key, nameOf(key), (alias) => {
      const chain = chainOf(alias);
      before[++link] = last[chain];
      last[chain] = link;
      return false;
    });
  });
  return index;
}

/** The key that a name is, or that was made from it. */
export function ownKey(name: string, isKey: (key: string) => boolean): NameMatch | undefined {
  if (isKey(name)) return { key: name, way: 'name', depth: Infinity };
  const key = keysWithFolders(parseImageName(name), undefined).find(isKey);
  return key ? { key, way: 'name', depth: key.split('~').length } : undefined;
}

/** `KeyFinder.find`, for a caller that holds the keys itself. */
export function findKeys(
  name: string,
  prefix: string | undefined,
  isKey: (key: string) => boolean,
  index: () => NameIndex,
): NameMatch[] {
  const own = ownKey(name, isKey);
  return own
    ? [own]
    : index()
        .match({ name, prefix })
        .filter(({ otherFolder }) => otherFolder === undefined);
}
