import type { Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import { LmdbReader } from '../../storage/lmdb/lmdb-reader.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import type { VariantChoice } from '../variant-choice.ts';
import { countBoxes } from './box-rule.ts';
import { ImageListing, parseListedKeys } from './image-listing.ts';
import { locateImageDb, type ImageDbLocation } from './locate.ts';
import { NameIndex } from './name-index.ts';
import { sharedNbbFile } from './nbb-file.ts';
import { decodeImageRecord, firstRows, KEYS_ENTRY, noConfidences, rowCount, type ImageRecord } from './record.ts';
import { readSourceNames, sourceNameOf, type SourceNames } from './source-names.ts';
import { nbbFileName } from './variants.ts';

/** One variant of an image DB, read as UNITER's loader reads it. */
export class ImageDb implements Disposable {
  readonly location: ImageDbLocation;
  /** The LMDB's folder. */
  readonly path: string;
  readonly lmdb: LmdbReader;
  #keys: string[] | undefined;
  #counts: Map<string, number> | ImageListing | undefined;
  #loaded: { listing: ImageListing; keys: Promise<void>; counts?: Promise<void> } | undefined;
  #names: { known: SourceNames | undefined } | undefined;
  #nameIndex: NameIndex | undefined;

  /** `path` is one variant's folder, or the folder that holds the variants. */
  constructor(path: string, choice: VariantChoice = {}) {
    this.location = locateImageDb(path, choice);
    this.path = this.location.stored.folder;
    this.lmdb = new LmdbReader(this.path);
  }

  get count(): number {
    this.lmdb.refuseNamedDatabases();
    return this.lmdb.entryCount - (this.lmdb.find(KEYS_ENTRY) ? 1 : 0);
  }

  /** The folder of photos that was named when the variant was built. */
  get photos(): string | undefined {
    return resolveProvenance<{ photos: string }>(this.path)?.options.photos;
  }

  /** What to tell someone whose threshold variant has no nbb file. */
  get recountNotice(): string | undefined {
    const { rule, nbbFile, root, stored } = this.location;
    if (rule.mode !== 'threshold' || nbbFile) return undefined;
    return `${root} has no ${nbbFileName(rule)}, which UNITER's loader needs; boxes were recounted from ${stored.name}`;
  }

  /** In the order of `__keys__`, or in key order where that entry is missing. */
  keys(): string[] {
    this.#keys ??= this.listedKeys() ?? Array.from(this.lmdb.entries(), ({ key }) => key.toString());
    return this.#keys;
  }

  listedKeys(): string[] | undefined {
    const listed = this.lmdb.get(KEYS_ENTRY);
    return listed && at({ path: this.path, key: KEYS_ENTRY }, () => parseListedKeys(listed.toString()));
  }

  /**
   * Unlike `keys`, it reads in steps that can be cancelled, and suits any size. So does `nbb` after it, unless the counts
   * were not wanted. `close` frees it.
   */
  async readListing(context: Pick<Context, 'signal'>, withCounts = true): Promise<ImageListing> {
    const listing = this.#loaded?.listing ?? new ImageListing();
    await (this.#loaded ??= { listing, keys: listing.readKeys(this.lmdb, this.path, context) }).keys;
    const { rule, nbbFile } = this.location;
    if (!withCounts || rule.mode === 'fixed') return listing;
    if (nbbFile) await (this.#loaded.counts ??= listing.readCounts(nbbFile, context));
    return (this.#counts = listing);
  }

  /** What the image was called in its source, as far as that is known. */
  nameOf(key: string): string {
    this.#names ??= { known: readSourceNames(this.path) };
    return sourceNameOf(key, this.#names.known);
  }

  get nameIndex(): NameIndex {
    return (this.#nameIndex ??= new NameIndex(this.keys().map((key) => [key, this.nameOf(key)])));
  }

  has(key: string): boolean {
    return key !== KEYS_ENTRY && this.lmdb.find(key) !== undefined;
  }

  /** The boxes that the trainer plans for. Fewer rows may be stored. */
  nbb(key: string): number {
    const { rule, nbbFile } = this.location;
    if (rule.mode === 'fixed') return rule.numBb;
    this.#counts ??= nbbFile ? sharedNbbFile(nbbFile) : new Map();
    let count = this.#counts.get(key);
    if (count !== undefined) return count;
    if (nbbFile) throw new BoxwoodError('unknown-key', 'the nbb file has no such image', { path: nbbFile, key });
    count = at({ path: this.path, key }, () => {
      const record = this.readStored(key, ['conf', 'norm_bb']);
      const conf = record.get('conf');
      if (rule.mode === 'all') return rowCount(record);
      if (!conf) throw noConfidences(rowCount(record));
      return countBoxes(toNumbers(conf), conf.dtype, rule);
    });
    this.#counts.set(key, count);
    return count;
  }

  /** `nbb` by row, after `readListing`. */
  nbbAt(listing: ImageListing, row: number): number {
    const { rule } = this.location;
    return rule.mode === 'fixed' ? rule.numBb : (listing.countAt(row) ?? this.nbb(listing.keys.at(row)));
  }

  /** How many rows the trainer gets: `nbb`, or fewer where fewer are stored. It reads the record. */
  boxesPresent(key: string): number {
    return rowCount(this.read(key, ['norm_bb']));
  }

  /** The rows that the trainer gets. `only` names the arrays that are needed. */
  read(key: string, only?: readonly string[]): ImageRecord {
    const stored = this.readStored(key, only);
    return this.location.rule.mode === 'all' ? stored : firstRows(stored, this.nbb(key));
  }

  /** Every stored row. */
  readStored(key: string, only?: readonly string[]): ImageRecord {
    return at({ path: this.path, key }, () => {
      const bytes = key === KEYS_ENTRY ? undefined : this.lmdb.get(key);
      if (!bytes) throw new BoxwoodError('unknown-key', 'no such image');
      return decodeImageRecord(bytes, only);
    });
  }

  close(): void {
    this.#loaded?.listing.close();
    this.lmdb.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
