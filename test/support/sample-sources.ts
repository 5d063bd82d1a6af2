import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { encodeZip } from '../../core/formats/archives/zip.ts';
import { tempFolder } from './files.ts';

/** A photo, given as `true`, holds its own path. Lists and objects are written as JSON. */
const contentOf = (name, content) =>
  content === true ? name : typeof content === 'string' ? content : JSON.stringify(content);

export function sourceFolder(files) {
  const folder = join(tempFolder(), 'work', 'set');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contentOf(name, content));
  }
  return folder;
}

export function sourceZip(files) {
  const path = join(tempFolder(), 'set.zip');
  const entries = Object.entries(files).map(([name, content]) => [name, Buffer.from(contentOf(name, content))]);
  writeFileSync(path, encodeZip(entries, true));
  return path;
}

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** Of what `created` gives. */
export const outline = ({ samples }) =>
  samples.map(({ id, photos, texts }) => [id, ...photos.map((photo) => photo ?? 'missing'), ...texts].join(' | '));
