// names.json: what a variant's images were called in their source, where the keys do not say it all.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { SOURCE_NAMES_FILE } from '../../storage/layouts.ts';
import { formatImageName, isBareId, isPublicStem, parseImageName, plainImageName, sharedDepth } from './image-names.ts';

const PADDED_ID = /_\d{12}$/;

export interface SourceNames {
  /** The innermost folder that held all the images, or empty. */
  folder: string;
  /** By key, from that folder on. */
  names: Map<string, string>;
}

/** Undefined where the keys say all that matters, as with the public sets. */
export function sourceNamesOf(namesByKey: Map<string, string>): SourceNames | undefined {
  const parsed = Array.from(namesByKey, ([key, name]) => ({ key, ...parseImageName(name) }));
  const own = parsed.filter(({ stem }) => !isPublicStem(stem));
  const top = sharedDepth(own.map(({ folders }) => folders));
  const names = new Map<string, string>();
  for (const { key, folders, stem, extension } of parsed) {
    const name = formatImageName({ folders: folders.slice(top), stem, extension });
    const isKeysId = /^\d+$/.test(name) && !isBareId(key) && PADDED_ID.test(plainImageName(key));
    if (name !== plainImageName(key) && !isKeysId) names.set(key, name);
  }
  if (names.size === 0 && own.every(({ stem }) => PADDED_ID.test(stem) || top === 0)) return undefined;
  return { folder: own[0]?.folders[top - 1] ?? '', names };
}

/** The fullest name that is known for a key's image. */
export function sourceNameOf(key: string, known: SourceNames | undefined): string {
  const name = known?.names.get(key) ?? key;
  return known?.folder ? `${known.folder}/${name}` : name;
}

export function writeSourceNames(variant: string, { folder, names }: SourceNames): void {
  writeFileSync(join(variant, SOURCE_NAMES_FILE), JSON.stringify({ folder, names: Object.fromEntries(names) }));
}

export function readSourceNames(variant: string): SourceNames | undefined {
  const path = join(variant, SOURCE_NAMES_FILE);
  if (!isFile(path)) return undefined;
  return at({ path }, () => {
    const { folder, names } = (readPlainJsonFile(path) ?? {}) as { folder?: unknown; names?: unknown };
    const entries = typeof names === 'object' && names ? Object.entries(names) : undefined;
    if (typeof folder === 'string' && entries?.every(([, name]) => typeof name === 'string')) {
      return { folder, names: new Map(entries as [string, string][]) };
    }
    throw new BoxwoodError('corrupt', 'it must have a "folder", and "names" from key to name');
  });
}
