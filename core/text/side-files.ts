// The JSON files beside a text DB's LMDB.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at } from '../base/errors.ts';
import { JsonMembers } from '../formats/json-members.ts';
import { stringifyPythonJson, type PyDict } from '../formats/python-json.ts';

export const META_FILE = 'meta.json';
export const LENGTHS_FILE = 'id2len.json';
export const IMAGES_FILE = 'txt2img.json';
export const TEXTS_FILE = 'img2txts.json';

const WRITE_LENGTH = 1 << 16;

export function readSideFile(folder: string, name: string): JsonMembers {
  const path = join(folder, name);
  return at({ path }, () => new JsonMembers(readFileSync(path)));
}

/** Writes byte for byte what Python's `json.dump` does, as the texts arrive. */
export class SideFileWriter {
  readonly #folder: string;
  readonly #lengths: ObjectFile;
  readonly #images: ObjectFile;
  readonly #textsByImage = new Map<string, string[]>();

  constructor(folder: string) {
    this.#folder = folder;
    this.#lengths = new ObjectFile(join(folder, LENGTHS_FILE));
    this.#images = new ObjectFile(join(folder, IMAGES_FILE));
  }

  add(id: string, length: number, images: string | string[]): void {
    const name = toJson(id);
    this.#lengths.add(name, String(length));
    this.#images.add(name, toJson(images));
    for (const key of typeof images === 'string' ? [images] : images) {
      if (!this.#textsByImage.get(key)?.push(name)) this.#textsByImage.set(key, [name]);
    }
  }

  finish(meta: PyDict): void {
    const texts = new ObjectFile(join(this.#folder, TEXTS_FILE));
    for (const [key, names] of this.#textsByImage) texts.add(toJson(key), `[${names.join(', ')}]`);
    for (const file of [this.#lengths, this.#images, texts]) file.finish();
    writeFileSync(join(this.#folder, META_FILE), stringifyPythonJson(meta, 4));
  }
}

function toJson(value: string | string[]): string {
  return typeof value === 'string' && /^[\w.#-]*$/.test(value) ? `"${value}"` : stringifyPythonJson(value);
}

/** A JSON object that is written member by member. */
class ObjectFile {
  readonly #path: string;
  #pending = '{';
  #separator = '';

  constructor(path: string) {
    this.#path = path;
  }

  add(nameJson: string, valueJson: string): void {
    this.#pending += `${this.#separator}${nameJson}: ${valueJson}`;
    this.#separator = ', ';
    if (this.#pending.length < WRITE_LENGTH) return;
    appendFileSync(this.#path, this.#pending);
    this.#pending = '';
  }

  finish(): void {
    appendFileSync(this.#path, `${this.#pending}}`);
  }
}
