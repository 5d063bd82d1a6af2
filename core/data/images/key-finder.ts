// From a name in a list, such as a file of ids or the ids of vectors, to the image key that it stands for.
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
