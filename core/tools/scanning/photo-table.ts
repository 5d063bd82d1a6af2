// A dataset's photos in typed arrays. A slot is a photo's place when all samples' photos are counted in order.
import { BoxwoodError } from '../../base/errors.ts';
import { MEMBER_COLUMNS, memberOf, type Dataset, type MemberRow } from '../../data/datasets/dataset.ts';
import type { Member } from '../../data/datasets/sample.ts';

const SAMPLES_AT_ONCE = 2048;

export class PhotoTable {
  readonly dataset: Dataset;
  /** For each slot, its file's number in the cache. */
  readonly files: Uint32Array;
  /** How many files were read in this run. */
  examined = 0;
  /** Each sample's first slot, and then the end. */
  readonly #starts: Uint32Array;

  constructor(dataset: Dataset) {
    this.dataset = dataset;
    const starts = (this.#starts = new Uint32Array(dataset.count + 1));
    for (const row of dataset.db.prepare<[], number>('SELECT sample FROM photos').pluck().iterate()) {
      if (!Number.isInteger(row) || row < 0 || row >= dataset.count) {
        throw new BoxwoodError('corrupt', 'a photo belongs to no sample', { path: dataset.folder });
      }
      starts[row + 1]++;
    }
    for (let row = 0; row < dataset.count; row++) starts[row + 1] += starts[row];
    this.files = new Uint32Array(starts[dataset.count]);
  }

  filesOf(row: number): Uint32Array {
    return this.files.subarray(this.#starts[row], this.#starts[row + 1]);
  }

  /** No statement stays open between pages, so the caller may use the dataset meanwhile. */
  *members(): Generator<{ slot: number; row: number; member: Member }> {
    const sql = `SELECT sample, ${MEMBER_COLUMNS} FROM photos WHERE sample >= ? AND sample < ? ORDER BY sample, position`;
    let slot = 0;
    for (let first = 0; first < this.dataset.count; first += SAMPLES_AT_ONCE) {
      for (const cells of this.dataset.rows<MemberRow>(sql, first, first + SAMPLES_AT_ONCE)) {
        yield { slot: slot++, row: cells[0], member: memberOf(cells) };
      }
    }
  }

  memberAt(slot: number): Member {
    let [low, high] = [0, this.dataset.count];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (this.#starts[middle] <= slot) low = middle;
      else high = middle;
    }
    const sql = `SELECT sample, ${MEMBER_COLUMNS} FROM photos WHERE sample = ? ORDER BY position`;
    return memberOf(this.dataset.rows<MemberRow>(sql, low)[slot - this.#starts[low]]);
  }
}
