// What `convertImages` does, on native threads, for the commonest sources: npz files in UNITER's layout, and 6- and
// 10-column TSVs. It saves starting worker threads and running JavaScript for each array. An item with anything unusual
// or wrong in it is declined and goes the general way, so errors are worded in one place.
import { basename } from 'node:path';
import { toBoxwoodError, type Place } from '../../base/errors.ts';
import { threadCount, type Shortcut } from '../../base/threads/pool.ts';
import { kernels, type ConvertedImage, type ImageConverter } from '../../native/kernels.ts';
import type { ConvertSettings } from './convert.ts';
import { cutterSettings } from './cut-record.ts';
import type { FileRef, FilesItem } from './sources/image-files.ts';
import type { Item } from './sources/items.ts';
import { readyKey, regionsKey, type Naming } from './sources/naming.ts';
import type { ItemResult, ScanEntry } from './sources/scan.ts';
import { nameIn } from './sources/side-files.ts';
import { needsSideFiles, rowName, type TsvItem } from './sources/tsv.ts';

const NEEDS_ROOM = -2;
/** For each image: the sizes of its name and record, nbb, dim, and whether it was reordered and has a box outside. */
const FACTS = 6;
const MOST_IMAGES_IN_ITEM = 1024;
const FIRST_ROOM_BYTES = 4 << 20;
/** After so many in a row, the source is taken to be of another kind. */
const MOST_DECLINES = 8;

type Result = ItemResult<ConvertedImage>;

/** How one item is converted, and its images named. */
interface NativeInput {
  start(room: Buffer, facts: Uint32Array): Promise<number>;
  placeOf(index: number, name: Buffer): Place;
  keyAt(place: Place): string;
}

export class NativeConverter implements Shortcut<Item, Result> {
  #converter: ImageConverter | undefined;
  readonly #naming: Naming;
  #rooms: Buffer[] = [];
  #roomBytes = FIRST_ROOM_BYTES;
  #declines = 0;

  constructor(settings: ConvertSettings, threads?: number) {
    const Converter = kernels().ImageConverter;
    this.#converter =
      Converter && new Converter(cutterSettings(settings.variant, settings.keepOrder), threadCount(threads));
    this.#naming = settings.naming;
  }

  run(item: Item): Promise<Result | undefined> | undefined {
    const job = this.#converter && this.#declines < MOST_DECLINES && jobFor(item, this.#converter, this.#naming);
    return job ? this.#convert(item, job) : undefined;
  }

  close(): void {
    this.#converter?.close();
    this.#converter = undefined;
  }

  async #convert(item: Item, job: NativeInput): Promise<Result | undefined> {
    const room = this.#rooms.pop() ?? Buffer.allocUnsafeSlow(this.#roomBytes);
    const release = (): void => void (room.length === this.#roomBytes && this.#rooms.push(room));
    const facts = new Uint32Array(FACTS * (item.count ?? MOST_IMAGES_IN_ITEM));
    const count = await job.start(room, facts);
    if (count === NEEDS_ROOM) {
      [this.#roomBytes, this.#rooms] = [Math.max(this.#roomBytes, 4 * room.length), []];
      return this.run(item);
    }
    this.#declines = count < 0 ? this.#declines + 1 : 0;
    if (count < 0) {
      release();
      return undefined;
    }
    const { progress, continues, format } = item;
    const outcomes = outcomesOf(job, count, room, facts);
    return { lines: format === 'tsv' ? count : 0, progress, continues, outcomes, release };
  }
}

function jobFor(item: Item, converter: ImageConverter, naming: Naming): NativeInput | undefined {
  const { files } = item as Partial<FilesItem>;
  if (files?.every((file) => file.format === 'npz' && isPlainFile(file))) {
    const paths = files.map(({ path }) => path);
    return {
      start: (room, facts) => converter.fromNpz(room, facts, paths),
      placeOf: (index) => ({ path: paths[index] }),
      keyAt: ({ path = '' }) => readyKey(basename(path), naming),
    };
  }
  const tsv = item as TsvItem;
  if (item.format !== 'tsv' || needsSideFiles(tsv) || tsv.separator !== '\t') return undefined;
  if (naming.annotated?.size || (naming.featureType ?? 'float32') !== 'float32') return undefined;
  const { path, content, layout } = tsv;
  if (content instanceof Uint8Array) return undefined;
  return {
    start: (room, facts) => converter.fromTsv(room, facts, path, content.start, content.end, layout === 'lxmert'),
    placeOf: (index, name) => ({ path, line: index + 1, key: nameIn([name]) }),
    keyAt: ({ key = '' }) => regionsKey(rowName(key, layout), naming),
  };
}

function isPlainFile({ path, bytes, zip, problem }: FileRef): boolean {
  return !bytes && !zip && !problem && !/\.gz$/i.test(path);
}

function outcomesOf(job: NativeInput, count: number, room: Buffer, facts: Uint32Array): ScanEntry<ConvertedImage>[] {
  let end = 0;
  return Array.from({ length: count }, (_, index) => {
    const [nameSize, size, nbb, dim, reordered, outside] = facts.subarray(FACTS * index);
    const place = job.placeOf(index, room.subarray(end, (end += nameSize)));
    const value = {
      bytes: room.subarray(end, (end += size)),
      nbb,
      reordered: reordered > 0,
      hasBoxOutside: outside > 0,
    };
    try {
      return { place, key: job.keyAt(place), dim, value };
    } catch (error) {
      return { error: toBoxwoodError(error, place).toData() };
    }
  });
}
