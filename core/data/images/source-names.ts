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

/** Works out names.json in two passes, so that only the names that it needs are held: `see` every name, then `add` each. */
export class SourceNamer {
  /** The folders above all the images that are of no public set. */
  #above: string[] | undefined;
  #isAllPadded = true;
  readonly #names = new Map<string, string>();

  see(source: string): void {
    const { folders, stem } = parseImageName(source);
    if (isPublicStem(stem)) return;
    this.#above = folders.slice(0, sharedDepth([this.#above ?? folders, folders]));
    this.#isAllPadded &&= PADDED_ID.test(stem);
  }

  add(key: string, source: string): void {
    if (source === key && !this.#above?.length) return;
    const { folders, stem, extension } = parseImageName(source);
    const name = formatImageName({ folders: folders.slice(this.#above?.length), stem, extension });
    const isKeysId = /^\d+$/.test(name) && !isBareId(key) && PADDED_ID.test(plainImageName(key));
    if (name !== plainImageName(key) && !isKeysId) this.#names.set(key, name);
  }

  /** Undefined where the keys say all that matters, as with the public sets. */
  get result(): SourceNames | undefined {
    const folder = this.#above?.at(-1);
    if (this.#names.size === 0 && (this.#isAllPadded || folder === undefined)) return undefined;
    return { folder: folder ?? '', names: this.#names };
  }
}

export function sourceNamesOf(namesByKey: Map<string, string>): SourceNames | undefined {
  const namer = new SourceNamer();
  for (const name of namesByKey.values()) namer.see(name);
  for (const [key, name] of namesByKey) namer.add(key, name);
  return namer.result;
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
