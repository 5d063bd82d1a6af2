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
    if (this.#keys.has(name)) return [{ key: name, way: 'name', depth: Infinity }];
    const own = keysWithFolders(parseImageName(name), undefined).find((key) => this.#keys.has(key));
    if (own) return [{ key: own, way: 'name', depth: own.split('~').length }];
    this.#index ??= new NameIndex(Array.from(this.#keys, (key) => [key, this.#nameOf(key)]));
    return this.#index.match({ name, prefix }).filter(({ otherFolder }) => otherFolder === undefined);
  }
}
