import { join } from 'node:path';
import { closingSync } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFile, requireExisting } from '../../base/files.ts';
import { readLz4Frame } from '../../formats/bytes/lz4-frame.ts';
import { readJsonFile } from '../../formats/json/json-file.ts';
import type { JsonMembers } from '../../formats/json/json-members.ts';
import { readMsgpackAsJson } from '../../formats/python/python-msgpack.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import { readUnicodeFile } from '../../formats/text/text-input.ts';
import { isLmdbFolder, LmdbReader } from '../../storage/lmdb/lmdb-reader.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import type { MadeFrom } from '../datasets/made-from.ts';
import type { TextMeta } from './meta.ts';
import { IMAGES_FILE, LENGTHS_FILE, META_FILE, namesAt, readSideFile, TEXTS_FILE } from './side-files.ts';
import type { SourceChoice } from './sources/source.ts';
import { lengthsOf, readListing, type TextListing } from './text-listing.ts';
import { createTokenizer, findTokenizerFile, parseTokenizerFile } from './tokenizers/load.ts';
import type { Tokenizer } from './tokenizers/tokenizer.ts';

export { MAX_TEXT_TOKENS } from './text-listing.ts';

/** Where the tasks keep their text. */
const TEXT_FIELDS = ['caption', 'question', 'sentence', 'sentence2', 'hypothesis', 'sent', 'raw', 'text'];

/** Plain JSON. */
export interface TextRecord {
  input_ids: number[];
  img_fname?: string | string[];
  [field: string]: unknown;
}

/** What boxwood.json records about a build. */
export interface TextDbOptions extends Omit<SourceChoice, 'task' | 'recordSchema'> {
  task: string;
  tokenizer: string;
  /** The image DB variant against which names were resolved. */
  images?: string;
  split?: string;
  prefix?: string;
  encoding?: string;
  samples?: MadeFrom;
}

export function isTextDb(path: string): boolean {
  return isLmdbFolder(path) && isFile(join(path, LENGTHS_FILE));
}

/** A text DB, as UNITER's loader sees it: id2len.json lists the texts. Each side file is read when first needed. */
export class TextDb implements Disposable {
  readonly path: string;
  readonly lmdb: LmdbReader;
  readonly #sideFiles = new Map<string, JsonMembers | undefined>();
  #loaded: { ids: KeyTable; listing: Promise<TextListing> } | undefined;
  #ids: string[] | undefined;
  #lengths: Uint32Array | undefined;
  #meta: TextMeta | undefined;
  #textsByImage: Map<string, string[]> | undefined;
  #tokenizer: Tokenizer | null | undefined;

  constructor(path: string) {
    requireExisting(path);
    if (!isTextDb(path)) {
      throw new BoxwoodError('unknown-format', `not a text DB, which is a folder with data.mdb and ${LENGTHS_FILE}`, {
        path,
      });
    }
    this.path = path;
    this.lmdb = new LmdbReader(path);
  }

  /** id2len.json. For one id among many, its `nameAt` is much quicker than `ids`. */
  get listing(): JsonMembers {
    return this.#sideFile(LENGTHS_FILE) as JsonMembers;
  }

  /** Unlike `listing` and `ids`, it reads in steps that can be cancelled, and suits any size. `close` frees it. */
  readListing(context: Pick<Context, 'signal'>): Promise<TextListing> {
    if (!this.#loaded) {
      const ids = new KeyTable();
      this.#loaded = { ids, listing: readListing(this.path, ids, context) };
    }
    return this.#loaded.listing;
  }

  get count(): number {
    return this.listing.count;
  }

  get ids(): string[] {
    const { listing } = this;
    return (this.#ids ??= Array.from({ length: listing.count }, (_, index) => listing.nameAt(index)));
  }

  /** The tokens of each text, without CLS and SEP, in the order of `ids`. */
  get lengths(): Uint32Array {
    return (this.#lengths ??= lengthsOf(this.listing, join(this.path, LENGTHS_FILE)));
  }

  get meta(): TextMeta {
    if (this.#meta) return this.#meta;
    const path = join(this.path, META_FILE);
    const stored = isFile(path) ? readJsonFile(path) : new Map();
    if (!(stored instanceof Map)) throw new BoxwoodError('corrupt', 'this must be a JSON object', { path });
    return (this.#meta = Object.fromEntries(stored));
  }

  /** Empty for a DB that another tool wrote. */
  get builtWith(): Partial<TextDbOptions> {
    return resolveProvenance<TextDbOptions>(this.path)?.options ?? {};
  }

  read(id: string): TextRecord {
    return at({ path: this.path, key: id }, () => {
      const frame = this.lmdb.get(id);
      if (!frame) throw new BoxwoodError('unknown-key', 'no such text');
      const record = readMsgpackAsJson(readLz4Frame(frame)) as TextRecord | null;
      if (!Array.isArray(record?.input_ids)) throw new BoxwoodError('missing-field', 'the record has no "input_ids"');
      return record;
    });
  }

  /** For display: the record's own text, or else its tokens decoded, if the vocabulary is on this machine. */
  textOf(record: TextRecord): string | undefined {
    const own = TEXT_FIELDS.map((field) => record[field]).find((value) => typeof value === 'string');
    if (own !== undefined) return own;
    if (this.#tokenizer === undefined) this.#tokenizer = this.#findTokenizer();
    return this.#tokenizer?.decode(record.input_ids);
  }

  /** The keys of a text's images: one, or two in NLVR2. */
  imagesOf(id: string): string[] {
    const index = this.listing.indexOf(id);
    if (index < 0) throw new BoxwoodError('unknown-key', 'no such text', { path: this.path, key: id });
    return this.imagesAt(index);
  }

  /** The same, by position in `ids`. A text that txt2img.json lacks is looked up in its record. */
  imagesAt(index: number): string[] {
    const images = this.#sideFile(IMAGES_FILE);
    const row = images?.indexOfNameIn(this.listing, index) ?? -1;
    if (images && row >= 0) return namesAt(join(this.path, IMAGES_FILE), images, row);
    return [this.read(this.listing.nameAt(index)).img_fname ?? []].flat();
  }

  textsOf(imageKey: string): string[] {
    const texts = this.#sideFile(TEXTS_FILE);
    if (!texts) return (this.#textsByImage ??= this.#groupByImage()).get(imageKey) ?? [];
    const row = texts.indexOf(imageKey);
    return row < 0 ? [] : namesAt(join(this.path, TEXTS_FILE), texts, row);
  }

  close(): void {
    this.#loaded?.ids.close();
    this.lmdb.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #sideFile(name: string): JsonMembers | undefined {
    if (!this.#sideFiles.has(name)) {
      this.#sideFiles.set(name, isFile(join(this.path, name)) ? readSideFile(this.path, name) : undefined);
    }
    return this.#sideFiles.get(name);
  }

  #groupByImage(): Map<string, string[]> {
    const groups = new Map<string, string[]>();
    this.ids.forEach((id, index) => {
      for (const key of this.imagesAt(index)) if (!groups.get(key)?.push(id)) groups.set(key, [id]);
    });
    return groups;
  }

  /** Never downloads. A vocabulary of another size is not the DB's, whatever meta.json calls it. */
  #findTokenizer(): Tokenizer | null {
    const { toker, bert, v_range } = this.meta;
    const name = toker ?? bert;
    try {
      const path = typeof name === 'string' ? findTokenizerFile(name) : undefined;
      const tokenizer = path ? createTokenizer(parseTokenizerFile(path, readUnicodeFile(path))) : null;
      return tokenizer && Math.abs(tokenizer.size - (v_range?.[1] ?? tokenizer.size)) <= 1 ? tokenizer : null;
    } catch {
      return null; // The record can be shown without its text.
    }
  }
}

export function withTextDb<T>(path: string, work: (db: TextDb) => T): T {
  return closingSync(new TextDb(path), work);
}
