// Which of an index's vectors stand for which samples of its dataset.
import { checkpoint, type Context } from '../../base/context.ts';
import { fingerprintOf } from '../../storage/fingerprint.ts';
import { numberedIds } from '../../storage/ids.ts';
import { finderFor, unlinkedError } from '../datasets/attached-ids.ts';
import type { Dataset } from '../datasets/dataset.ts';
import type { FindTargets } from '../datasets/id-ways.ts';
import { knownKeying } from '../datasets/keying.ts';
import { photoIdOf, textIdOf } from '../datasets/sample.ts';
import type { LoadedIndex } from './loaded-index.ts';
import type { KeptVectors } from './subset.ts';
import type { VectorIndex } from './vector-index.ts';

const IDS_AT_ONCE = 8192;

/** Each pair of a vector and a sample, by rising label. */
interface Pairs {
  labels: BigInt64Array;
  rows: Uint32Array;
}

/** The window filters one query after another. Tags and fields change no pair. */
const known = new WeakMap<VectorIndex, { key: string; pairs: Pairs }>();

export class SampleVectors {
  readonly #dataset: Dataset;
  readonly #index: VectorIndex;
  readonly #path: string;
  readonly #find: FindTargets;

  /** It fails if the ids cannot be followed. */
  constructor(dataset: Dataset, index: VectorIndex) {
    [this.#dataset, this.#index] = [dataset, index];
    this.#path = index.location.folder ?? index.location.file;
    const find = finderFor(dataset, this.#path);
    if (typeof find !== 'function') throw unlinkedError(find);
    this.#find = find;
  }

  /** For each id, the rows of its samples. */
  rowsOf(ids: readonly string[]): number[][] {
    return this.#find(ids).map((targets) => (targets === 'ambiguous' ? [] : targets.map(({ row }) => row)));
  }

  /** `isKept` has a 1 for each such sample. A vector that several samples share is kept if any of them is. */
  keeping(isKept: Uint8Array, context: Context): KeptVectors {
    return {
      share: isKept.reduce((sum, one) => sum + one, 0) / isKept.length,
      passes: (labels) => this.#rowsOfLabels(labels).map((own) => own.some((row) => isKept[row])),
      labels: async (whole) => {
        const pairs = await this.#pairs(whole, context);
        const kept = new BigInt64Array(pairs.rows.length);
        let count = 0;
        for (let pair = 0; pair < kept.length; pair++) {
          if (isKept[pairs.rows[pair]] && kept[count - 1] !== pairs.labels[pair]) kept[count++] = pairs.labels[pair];
        }
        return kept.subarray(0, count);
      },
    };
  }

  /** The ids that the sample's photos or texts would have, in their order. The index may not hold them. */
  idsOf(sampleId: string): string[] {
    const dataset = this.#dataset;
    const [sample, row] = [dataset.sample(sampleId), dataset.rowOf(sampleId) as number];
    const { idsAre = 'sample', attachment } = knownKeying(dataset, this.#path) ?? {};
    const names = sample.photos.map(({ name }) => name);
    const keys = 'SELECT key FROM image_keys WHERE attachment = ? AND photo = ?';
    const ids = {
      sample: () => [sampleId],
      position: () => [String(row)],
      text: () => sample.texts.map((_, position) => textIdOf(sample, position)),
      photo: () => names.map((_, position) => photoIdOf(sample, position)),
      photoName: () => names,
      imageKey: () => names.flatMap((name) => dataset.rows<[string]>(keys, attachment?.number, name).flat()),
    }[idsAre]();
    const behind = this.rowsOf(ids);
    return ids.filter((_, place) => behind[place].includes(row));
  }

  #rowsOfLabels(labels: BigInt64Array): number[][] {
    return this.rowsOf(Array.from(labels, (label) => this.#index.idOf(label)));
  }

  async #pairs(whole: LoadedIndex, context: Context): Promise<Pairs> {
    const [index, dataset] = [this.#index, this.#dataset];
    const { idsAre, attachment } = knownKeying(dataset, this.#path) ?? {};
    const key = JSON.stringify([dataset.folder, fingerprintOf(dataset.folder), idsAre, attachment]);
    const last = known.get(index);
    if (last?.key === key) return last.pairs;
    const all = await allLabels(index, whole, context);
    const [places, rows]: number[][] = [[], []];
    for (let start = 0; start < all.length; start += IDS_AT_ONCE) {
      context.progress({ stage: 'Finding the samples of the index', done: start, total: all.length, unit: 'vectors' });
      for (const [place, own] of this.#rowsOfLabels(all.subarray(start, start + IDS_AT_ONCE)).entries()) {
        for (const row of own) {
          places.push(start + place);
          rows.push(row);
        }
      }
      await checkpoint(context);
    }
    const pairs = { labels: BigInt64Array.from(places, (place) => all[place]), rows: Uint32Array.from(rows) };
    known.set(index, { key, pairs });
    return pairs;
  }
}

/** In rising order. */
export async function allLabels(index: VectorIndex, whole: LoadedIndex, context: Context): Promise<BigInt64Array> {
  return index.idTable ? numberedIds(0, index.header.count) : (await whole.labels(context)).sort();
}
