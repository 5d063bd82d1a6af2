// Joins two streams of vectors by sample. The photos' wait in a mapped file, so memory holds a few numbers a sample.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { unitRows } from '../../compute/vectors/maths.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { readVectors } from '../../data/vectors/read-vectors.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { mapFile } from '../../storage/map-file.ts';
import type { Side } from './score-sides.ts';

const NONE = -1;

export interface PairWork {
  dataset: Dataset;
  rows: Uint32Array;
  text: Side;
  image: Side;
  scratch: string;
  bad: BadItems;
  threads?: number;
}

/** For each text or photo of the chosen samples, the number of its vector. */
class Slots {
  readonly #starts: Uint32Array;
  readonly #vectors: Int32Array;

  constructor({ dataset, rows }: PairWork, column: 'text_count' | 'photo_count') {
    const counts = dataset.db.prepare<[], number>(`SELECT ${column} FROM short_fields ORDER BY _row`).pluck().all();
    const starts = (this.#starts = new Uint32Array(dataset.count + 1));
    for (const row of rows) starts[row + 1] = counts[row];
    for (let row = 0; row < dataset.count; row++) starts[row + 1] += starts[row];
    this.#vectors = new Int32Array(starts[dataset.count]).fill(NONE);
  }

  /** Empty for a sample that is not chosen. */
  of(row: number): Int32Array {
    return this.#vectors.subarray(this.#starts[row], this.#starts[row + 1]);
  }
}

/** For each sample, the mean cosine over every pair of one of its texts and one of its photos, or NaN. */
export async function pairCosines(
  work: PairWork,
  context: Context,
): Promise<{ scores: Float32Array; averaged: number }> {
  const { dataset, rows, text, image, bad } = work;
  const [texts, photos] = [new Slots(work, 'text_count'), new Slots(work, 'photo_count')];
  const { dim } = image.sources[0];
  const waiting = join(work.scratch, 'photo-vectors');
  let size = 0;
  for await (const { units } of placeVectors(image, photos, work, context)) {
    appendFileSync(waiting, new Uint8Array(units.buffer));
    size += units.length;
  }
  const photoUnits = size > 0 ? new Float32Array(mapFile(waiting)) : new Float32Array();
  const sums = new Float64Array(dataset.count);
  for await (const { units, placed } of placeVectors(text, texts, work, context)) {
    for (const { index, row, slots } of placed) {
      for (const photo of photos.of(row)) {
        let dot = 0;
        for (let column = 0; photo !== NONE && column < dim; column++) {
          dot += units[index * dim + column] * photoUnits[photo * dim + column];
        }
        sums[row] += dot * slots;
      }
    }
  }
  const scores = new Float32Array(dataset.count).fill(NaN);
  let averaged = 0;
  for (const row of rows) {
    const [ownTexts, ownPhotos] = [texts.of(row), photos.of(row)];
    const lack = lackOf(ownTexts, 'text') ?? lackOf(ownPhotos, 'photo');
    if (lack) {
      const hint = 'With --skip-bad such samples get no score. --where leaves them out.';
      bad.report(new BoxwoodError('missing-field', lack, { path: dataset.folder, key: dataset.idOf(row) }, { hint }));
      continue;
    }
    scores[row] = Math.max(-1, Math.min(1, sums[row] / (ownTexts.length * ownPhotos.length)));
    if ([ownTexts, ownPhotos].some((own) => own.some((vector) => vector !== own[0]))) averaged++;
  }
  return { scores, averaged };
}

function lackOf(vectors: Int32Array, noun: string): string | undefined {
  if (vectors.length === 0) return `the sample has no ${noun}`;
  const position = vectors.indexOf(NONE);
  if (position < 0) return undefined;
  return `there is no vector for the sample's ${noun}${vectors.length > 1 ? ` ${position + 1} of ${vectors.length}` : ''}`;
}

interface PlacedBlock {
  units: Float32Array;
  /** A vector of the block, a sample that it belongs to, and how many of that sample's texts or photos it stands for. */
  placed: { index: number; row: number; slots: number }[];
}

async function* placeVectors(
  { sources, idsFile, find, modality, path, match }: Side,
  slots: Slots,
  { bad, threads }: PairWork,
  context: Context,
): AsyncGenerator<PlacedBlock> {
  let done = 0;
  for await (const block of readVectors(sources, { dtype: 'float32', idsFile, bad, context, threads })) {
    const { dim } = sources[0];
    const ids = Array.from<string | bigint, string>(block.ids, String);
    const units = unitRows(toFloat32(block.vectors), dim);
    const placed: PlacedBlock['placed'] = [];
    for (const [index, targets] of find(ids).entries()) {
      const place = { path, key: ids[index] };
      // One caption's vector, under the name of a photo that several samples share.
      if (targets === 'ambiguous' || (modality === 'text' && targets.length > 1)) {
        bad.report(new BoxwoodError('ambiguous', 'this id fits several samples', place));
        continue;
      }
      for (const { row, part } of targets) {
        const own =
          part?.modality === modality ? slots.of(row).subarray(part.position, part.position + 1) : slots.of(row);
        if (own.length === 0) continue;
        if (own.some((vector) => vector !== NONE)) {
          throw new BoxwoodError('duplicate-key', 'an earlier vector stands for the same part of its sample', place);
        }
        if (units.subarray(index * dim, (index + 1) * dim).every((value) => value === 0)) {
          bad.report(new BoxwoodError('bad-value', 'the vector is all zeros, so it has no cosine', place));
          continue;
        }
        own.fill(done + index);
        placed.push({ index, row, slots: own.length });
      }
    }
    done += ids.length;
    yield { units, placed };
    context.progress({ stage: `Reading ${modality} vectors`, done, total: match.ids, unit: 'vectors' });
  }
}
