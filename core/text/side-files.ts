// The JSON files beside a text DB's LMDB.
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at } from '../base/errors.ts';
import { JsonMembers } from '../formats/json-members.ts';
import { stringifyPythonJson, type PyDict } from '../formats/python-json.ts';

export const META_FILE = 'meta.json';
export const LENGTHS_FILE = 'id2len.json';
export const IMAGES_FILE = 'txt2img.json';
export const TEXTS_FILE = 'img2txts.json';

const MEMBERS_PER_WRITE = 4096;

/** A column for each fact, in the order of the texts. */
export interface TextColumns {
  ids: string[];
  lengths: number[];
  images: (string | string[])[];
}

export function readSideFile(folder: string, name: string): JsonMembers {
  const path = join(folder, name);
  return at({ path }, () => new JsonMembers(readFileSync(path)));
}

/** Byte for byte what Python's `json.dump` writes. */
export function writeSideFiles(folder: string, meta: PyDict, { ids, lengths, images }: TextColumns): void {
  writeFileSync(join(folder, META_FILE), stringifyPythonJson(meta, 4));
  const quotedIds = ids.map(toJson);
  writeObject(join(folder, LENGTHS_FILE), ids.length, (index) => `${quotedIds[index]}: ${lengths[index]}`);
  writeObject(join(folder, IMAGES_FILE), ids.length, (index) => `${quotedIds[index]}: ${toJson(images[index])}`);

  const textsByImage = new Map<string, string[]>();
  images.forEach((keys, index) => {
    for (const key of typeof keys === 'string' ? [keys] : keys) {
      if (!textsByImage.get(key)?.push(quotedIds[index])) textsByImage.set(key, [quotedIds[index]]);
    }
  });
  const groups = [...textsByImage];
  writeObject(
    join(folder, TEXTS_FILE),
    groups.length,
    (index) => `${toJson(groups[index][0])}: [${groups[index][1].join(', ')}]`,
  );
}

function toJson(value: string | string[]): string {
  return typeof value === 'string' && /^[\w.#-]*$/.test(value) ? `"${value}"` : stringifyPythonJson(value);
}

function writeObject(path: string, count: number, memberAt: (index: number) => string): void {
  const file = openSync(path, 'w');
  try {
    let text = '{';
    for (let index = 0; index < count; index++) {
      text += index > 0 ? `, ${memberAt(index)}` : memberAt(index);
      if (index % MEMBERS_PER_WRITE > 0) continue;
      writeFileSync(file, text);
      text = '';
    }
    writeFileSync(file, `${text}}`);
  } finally {
    closeSync(file);
  }
}
