// What `convertImages` does, on native threads, for the commonest source: npz files in UNITER's layout, on the disk.
// It saves starting worker threads and running JavaScript for each array. An item with anything unusual or wrong in it
// is declined and goes the general way, so errors are worded in one place.
import { basename } from 'node:path';
import { toBoxwoodError } from '../base/errors.ts';
import { roundTo } from '../formats/rounding.ts';
import { kernels, type NpzConverter, type NpzSettings } from '../native/kernels.ts';
import { threadCount, type Shortcut } from '../parallel/pool.ts';
import { EDGE_TOLERANCE, type ConvertedImage, type ConvertSettings } from './convert.ts';
import type { Item } from './sources/items.ts';
import { readyKey, type Naming } from './sources/naming.ts';
import type { ItemResult, Outcome } from './sources/scan.ts';

const [CONVERTED, NEEDS_ROOM] = [0, 2];
/** For each file: the record's size, nbb, dim, and whether it was reordered and has a box outside. */
const FACTS = 5;
const FIRST_ROOM_BYTES = 4 << 20;
const LARGEST_UINT32 = 2 ** 32 - 1;
/** After so many in a row, the source is taken to be of another kind. */
const MOST_DECLINES = 8;

export class NativeConverter implements Shortcut<Item, ItemResult<ConvertedImage>> {
  readonly #converter: NpzConverter | undefined;
  readonly #naming: Naming;
  #rooms: Buffer[] = [];
  #roomBytes = FIRST_ROOM_BYTES;
  #declines = 0;

  constructor(settings: ConvertSettings, threads?: number) {
    const Converter = kernels().NpzConverter;
    this.#converter = Converter && new Converter(nativeSettings(settings), threadCount(threads));
    this.#naming = settings.naming;
  }

  run(item: Item): Promise<ItemResult<ConvertedImage> | undefined> | undefined {
    if (!this.#converter || this.#declines >= MOST_DECLINES || item.format !== 'files') return undefined;
    const onDisk = item.files.every(
      ({ format, path, bytes, zip }) => format === 'npz' && !bytes && !zip && !/\.gz$/i.test(path),
    );
    return onDisk
      ? this.#convert(
          this.#converter,
          item,
          item.files.map(({ path }) => path),
        )
      : undefined;
  }

  close(): void {
    this.#converter?.close();
    this.#declines = MOST_DECLINES;
  }

  async #convert(
    converter: NpzConverter,
    item: Item,
    paths: string[],
  ): Promise<ItemResult<ConvertedImage> | undefined> {
    const room = this.#rooms.pop() ?? Buffer.allocUnsafeSlow(this.#roomBytes);
    const release = (): void => void (room.length === this.#roomBytes && this.#rooms.push(room));
    const facts = new Uint32Array(FACTS * paths.length);
    const verdict = await converter.convert(paths, room, facts);
    if (verdict === NEEDS_ROOM) {
      [this.#roomBytes, this.#rooms] = [Math.max(this.#roomBytes, 4 * room.length), []];
      return this.run(item);
    }
    if (verdict !== CONVERTED) {
      this.#declines++;
      return void release();
    }
    if (this.#declines < MOST_DECLINES) this.#declines = 0;
    return { lines: 0, progress: item.progress, outcomes: this.#outcomes(paths, room, facts), release };
  }

  #outcomes(paths: string[], room: Buffer, facts: Uint32Array): Outcome<ConvertedImage>[] {
    let end = 0;
    return paths.map((path, file) => {
      const [size, nbb, dim, reordered, outside] = facts.subarray(FACTS * file);
      const bytes = room.subarray(end, (end += size));
      const value = { bytes, nbb, reordered: reordered > 0, hasBoxOutside: outside > 0 };
      try {
        return { place: { path }, key: readyKey(basename(path), this.#naming), dim, value };
      } catch (error) {
        return { error: toBoxwoodError(error, { path }).toData() };
      }
    });
  }
}

function nativeSettings({ variant: { rule, compressed }, keepOrder }: ConvertSettings): NpzSettings {
  const fixed = rule.mode === 'fixed' ? rule.numBb : 0;
  const { confTh, minBb, maxBb } = rule.mode === 'threshold' ? rule : { confTh: 0, minBb: fixed, maxBb: fixed };
  return {
    mode: rule.mode,
    least: Math.min(minBb, LARGEST_UINT32),
    most: Math.min(maxBb, LARGEST_UINT32),
    halfThreshold: roundTo('float16', confTh),
    floatThreshold: roundTo('float32', confTh),
    keepOrder,
    compressed,
    edgeTolerance: EDGE_TOLERANCE,
  };
}
