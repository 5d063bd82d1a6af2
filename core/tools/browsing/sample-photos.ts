// A sample's photo at some size, from the cache or from where it lies.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { Dataset, MEMBER_COLUMNS, memberOf, type MemberRow } from '../../data/datasets/dataset.ts';
import type { MemberReader } from '../../data/datasets/member-reader.ts';
import type { Member } from '../../data/datasets/sample.ts';
import { cacheFolder } from '../../setup/places.js';
import { DATASET_FILE } from '../../storage/layouts.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import type { PhotoAddress } from './photo-shape.ts';
import { shrinkPhoto, type ShownPhoto } from './shrink-photo.ts';
import { ThumbnailCache } from './thumbnail-cache.ts';

/** Each may hold a row group of Parquet, which the next photo is likely to lie in. */
const MOST_OPEN = 3;
/** A cached file has the photo's width, height and orientation before the JPEG. */
const HEADER_BYTES = 12;

class PhotoSource {
  readonly #dataset: Dataset;
  readonly #folders: Set<number>;
  /** Of each container that is a file, when it was last checked against the dataset. */
  readonly #stamps = new Map<number, string>();
  #reader: MemberReader;
  #reading: Promise<unknown> = Promise.resolve();

  constructor(path: string) {
    this.#dataset = new Dataset(path);
    this.#reader = this.#dataset.memberReader();
    this.#folders = new Set(this.#dataset.containers.flatMap(({ kind, number }) => (kind === 'folder' ? number : [])));
  }

  member(id: string, position: number): Member {
    const sql = `SELECT sample, ${MEMBER_COLUMNS} FROM photos WHERE sample = ? AND position = ?`;
    const [row] = this.#dataset.rows<MemberRow>(sql, this.#dataset.rowOf(id) ?? -1, position);
    if (!row) throw new BoxwoodError('missing-image', 'the sample has no photo', { key: id });
    const member = memberOf(row);
    // A file that was mended or replaced is shown as it is now.
    return this.#folders.has(member.container ?? -1) ? { ...member, size: undefined } : member;
  }

  /** Changes whenever the photo may have. */
  identity({ container, name, field, offset, item }: Member): string | undefined {
    if (container === undefined) return undefined;
    const place = this.#reader.placeOf(container);
    if (this.#folders.has(container)) return stampOf(join(place, name));
    const stamp = stampOf(place);
    if ((this.#stamps.get(container) ?? stamp) !== stamp) {
      this.#closeReader();
      this.#reader = this.#dataset.memberReader();
      this.#reader.placeOf(container);
    }
    this.#stamps.set(container, stamp);
    return JSON.stringify([stamp, field, offset, item]);
  }

  read(member: Member): Promise<Buffer> {
    const reader = this.#reader;
    const read = (): Promise<Buffer> => reader.read(member);
    return (this.#reading = this.#reading.then(read, read));
  }

  close(): void {
    this.#dataset.close();
    this.#closeReader();
  }

  #closeReader(): void {
    const close = this.#reader.close.bind(this.#reader);
    this.#reading.then(close, close);
  }
}

const sources = new OpenCache((file) => new PhotoSource(dirname(file)), MOST_OPEN);
export const THUMBNAIL_FOLDER = join(cacheFolder(), 'thumbnails-1');
const sharedCache = new ThumbnailCache(THUMBNAIL_FOLDER);

export async function samplePhoto({ path, id, photo, size }: PhotoAddress, cache = sharedCache): Promise<ShownPhoto> {
  const source = sources.get(join(path, DATASET_FILE));
  const member = source.member(id, photo);
  const identity = source.identity(member);
  const key = identity && size > 0 ? `${identity} at ${size}` : undefined;
  const cached = key === undefined ? undefined : cache.get(key);
  if (cached && cached.length > HEADER_BYTES) {
    const [width, height, orientation] = [0, 4, 8].map((at) => cached.readUInt32LE(at));
    return { bytes: cached.subarray(HEADER_BYTES), type: 'image/jpeg', shape: { width, height, orientation } };
  }
  const shown = await shrinkPhoto(await source.read(member), size);
  const header = Uint32Array.of(shown.shape.width, shown.shape.height, shown.shape.orientation);
  if (key !== undefined) cache.set(key, Buffer.concat([Buffer.from(header.buffer), shown.bytes]));
  return shown;
}

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return JSON.stringify([path, stats?.size, stats?.mtimeMs, stats?.ctimeMs]);
}
