// Keys for different names that would get the same one. Image DBs and text DBs both take theirs from here.
import { imageStem, parseImageName, sharedDepth, withPrefix, type ImageName } from './image-names.ts';

/** Not a slash, because a key must also serve as a file's name. */
const FOLDER_MARK = '~';

/** A name, and the key that it would have on its own. */
export interface NamedKey {
  key: string;
  name: string;
}

export function pairId({ key, name }: NamedKey): string {
  return `${key}\0${name}`;
}

/**
 * New keys by `pairId`. None of the names keeps the contested key, so that a DB which was built from only one of them
 * finds no image there, and not the wrong one.
 */
export function distinctKeys(colliding: readonly NamedKey[], prefix?: string): Map<string, string> {
  const keys = new Map<string, string>();
  for (const group of Map.groupBy(colliding, ({ key }) => imageStem(key)).values()) {
    labelsOf(group.map(({ name }) => parseImageName(name))).forEach((label, index) => {
      const isContested = withPrefix(prefix, label) === group[index].key;
      keys.set(pairId(group[index]), withPrefix(prefix, isContested ? FOLDER_MARK + label : label));
    });
  }
  return keys;
}

/** Every key with folders in it that `distinctKeys` may give this name, the most telling first. */
export function keysWithFolders({ folders, stem, extension }: ImageName, prefix?: string): string[] {
  const path = ['', ...folders];
  return path.flatMap((_, start) =>
    [stem + extension, stem].map((file) => withPrefix(prefix, [...path.slice(start), file].join(FOLDER_MARK))),
  );
}

/** Whether `distinctKeys` gave the key of this photo. Keys that were taken over as they were can look the same. */
export function isDistinctKey(key: string, photoName: string): boolean {
  return key.endsWith(`${FOLDER_MARK}${imageStem(photoName)}.npz`) || parseImageName(key).extension !== '';
}

/** Each stem with the fewest folders that tell it apart, and with its extension where folders cannot. */
function labelsOf(names: ImageName[]): string[] {
  const top = sharedDepth(names.map(({ folders }) => folders));
  const paths = names.map(({ folders, stem }) => ['', ...folders.slice(top), stem]);
  const endsOf = (path: string[]): string[] => path.map((_, depth) => path.slice(-depth - 1).join('/'));
  const byPath = Map.groupBy(paths, (path) => path.join('/'));
  const byEnd = Map.groupBy(
    byPath.values().flatMap(([path]) => endsOf(path)),
    (end) => end,
  );
  return paths.map((path, index) => {
    const end = endsOf(path).find((one) => byEnd.get(one)?.length === 1) as string;
    const needsExtension = byPath.get(path.join('/'))?.length !== 1;
    return end.replaceAll('/', FOLDER_MARK) + (needsExtension ? names[index].extension : '');
  });
}
