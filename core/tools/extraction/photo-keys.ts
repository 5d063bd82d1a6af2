// The key of each photo, by the rules that `images build` and `text build` follow.
import type { BadItems } from '../../base/bad-items.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { distinctKeys, pairId, type NamedKey } from '../../data/images/distinct-keys.ts';
import { usualKey } from '../../data/images/image-names.ts';
import { checkKey } from '../../storage/lmdb/lmdb-writer.ts';
import type { PhotoSource } from './photo-source.ts';

export interface PhotoKeys {
  /** By name, in the source's order. A photo that can have no key of its own is a bad item, and is absent. */
  keys: Map<string, string>;
  /** The names that would have had the same key as another. */
  renamed: Set<string>;
}

/** A photo keeps its key whichever others turn out to be bad, or are left to another filter. */
export function keysOfPhotos(photos: PhotoSource, prefix: string | undefined, bad: BadItems): PhotoKeys {
  const usual = (name: string): NamedKey => ({ name, key: usualKey(name, prefix ?? photos.setOf?.(name)) });
  const own = photos.names.map(usual);
  const renames = distinctKeys([...sharing([...own, ...photos.others.map(usual)]).values()].flat(), prefix);
  const named = own.map((one) => ({ name: one.name, key: renames.get(pairId(one)) ?? one.key }));
  const stillShared = sharing(named);
  const keys = new Map<string, string>();
  for (const { name, key } of named) {
    bad.attempt({ path: photos.path, key: name }, () => {
      if (photos.isRepeated?.(name))
        throw new BoxwoodError('duplicate-key', 'different photos have this name, so they would share a key');
      const rivals = stillShared.get(key)?.map((one) => one.name);
      if (rivals) throw new BoxwoodError('duplicate-key', `${someOf(rivals)} would have the same key; rename one`);
      checkKey(key);
      keys.set(name, key);
    });
  }
  return { keys, renamed: new Set(own.filter((one) => renames.has(pairId(one))).map(({ name }) => name)) };
}

/** The keys that several names have. */
function sharing(named: NamedKey[]): Map<string, NamedKey[]> {
  const groups = Map.groupBy(named, ({ key }) => key);
  return new Map(groups.entries().filter(([, group]) => group.length > 1));
}
