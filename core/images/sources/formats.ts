import { join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { isFolder, requireExisting, visibleEntries } from '../../storage/files.ts';
import { npzFormat } from './npz.ts';
import type { DecodedImage, FeatureFormat, SourceItem } from './source.ts';

const FORMATS: FeatureFormat[] = [npzFormat];

/** The images in a file, or directly in a folder. Other files in a folder, such as a README, are passed over. */
export function* findItems(path: string): Generator<SourceItem> {
  const files = isFolder(path) ? visibleEntries(path).map((name) => join(path, name)) : [path];
  for (const file of files) {
    if (!isFolder(file)) yield* FORMATS.find((format) => format.matches(file))?.items(file) ?? [];
  }
}

/** Like `findItems`, but finding none is an error. */
export function listItems(path: string): SourceItem[] {
  requireExisting(path);
  const items = [...findItems(path)];
  if (items.length > 0) return items;
  if (!isFolder(path)) throw new BoxwoodError('unknown-format', 'not a file of region features', { path });
  const names = visibleEntries(path);
  const holds = names.length > 0 ? `it holds ${someOf(names)}` : 'it is empty';
  throw new BoxwoodError('empty-input', `no feature files are directly in this folder; ${holds}`, { path });
}

export function decodeItem(item: SourceItem): DecodedImage {
  const format = FORMATS.find(({ name }) => name === item.format);
  if (!format) throw new Error(`No feature format is named ${item.format}`);
  return format.decode(item);
}
