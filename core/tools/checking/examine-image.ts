// What can be said about one image's record alone. This runs on worker threads.
import { defineTask } from '../../base/threads/tasks.ts';
import { checkShapes, decodeImageRecord, requireField } from '../../data/images/record.ts';
import type { ThresholdRule, Variant } from '../../data/images/variants.ts';
import { isZip, listZip } from '../../formats/archives/zip.ts';
import { findNonFinite, roundTo, toNumbers } from '../../formats/arrays/array-values.ts';
import { isFloat, sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import { memorySource } from '../../formats/bytes/byte-source.ts';
import { examineEach, type Report } from './scan-records.ts';

/** Rounding to float16, and extractors that count a box's last pixel, stay within this share of the image. */
const HARMLESS_EXCESS = 0.01;
/** Detectors that do not clip their boxes pass the edge by less than this. */
const SMALL_EXCESS = 0.1;

export interface ImageFacts {
  rows: number;
  dim: number;
  /** Of `soft_labels`. */
  labelWidth?: number;
  /** Older NumPy stored its argument `allow_pickle` among the arrays. */
  hasStrayMember: boolean;
  /** Of the features and the boxes. */
  dtypes: string;
  /** In a threshold variant: the counts that the nbb file may hold, and the one that a repair writes. */
  nbb?: { least: number; most: number; likeliest: number };
}

export const examineImages = defineTask(
  import.meta.url,
  'examineImages',
  ({ path, variant }: { path: string; variant?: Variant }) =>
    examineEach(path, (value, report) => examineImage(value, variant, report)),
);

function examineImage(value: Buffer, variant: Variant | undefined, report: Report): ImageFacts {
  const record = decodeImageRecord(value);
  checkShapes(record);
  const [features, boxes] = [requireField(record, 'features'), requireField(record, 'norm_bb')];
  if (variant && isZip(value) !== variant.compressed) {
    report('wrong-encoding', variant.compressed ? 'it is plain' : 'it is compressed');
  }
  const dtypes = `${features.dtype} features, ${boxes.dtype} boxes`;
  if (!isFloat(features.dtype) || !isFloat(boxes.dtype)) report('bad-dtype', dtypes);
  for (const [name, array] of record) examineValues(name, array, report);
  examineBoxes(toNumbers(boxes), report);
  const [rows, dim] = features.shape;
  const rule = variant?.rule;
  return {
    rows,
    dim,
    labelWidth: record.get('soft_labels')?.shape.at(1),
    hasStrayMember: isZip(value) && listZip(memorySource(value)).some(({ name }) => name === 'allow_pickle.npy'),
    dtypes,
    nbb: rule?.mode === 'threshold' ? nbbRange(record.get('conf'), rows, rule, report) : undefined,
  };
}

function examineValues(name: string, array: NdArray, report: Report): void {
  const index = findNonFinite(array);
  if (index < 0) return;
  const columns = array.shape.at(1) ?? 1;
  const [row, column] = [Math.floor(index / columns), index % columns];
  report('non-finite', `${name}[${row}, ${column}] is ${toNumbers(sliceRows(array, row, row + 1))[column]}`);
}

function examineBoxes(values: number[], report: Report): void {
  for (let start = 0; start < values.length; start += 6) {
    const box = values.slice(start, start + 6);
    if (!box.every(Number.isFinite)) continue;
    const [x1, y1, x2, y2, width, height] = box;
    const excess = Math.max(-x1, -y1, x2 - 1, y2 - 1, x1 - x2, y1 - y2);
    const sizeError = Math.max(Math.abs(x2 - x1 - width), Math.abs(y2 - y1 - height));
    if (excess <= HARMLESS_EXCESS && sizeError <= 2 * HARMLESS_EXCESS) continue;
    const code =
      excess > SMALL_EXCESS ? 'box-outside-image' : excess > HARMLESS_EXCESS ? 'box-past-edge' : 'box-inconsistent';
    report(code, `box ${start / 6} is [${box.map((value) => Number(value.toPrecision(3))).join(', ')}]`);
  }
}

function nbbRange(conf: NdArray | undefined, rows: number, rule: ThresholdRule, report: Report): ImageFacts['nbb'] {
  const clamp = (count: number): number => Math.min(rule.maxBb, Math.max(rule.minBb, count));
  const stored = clamp(rows);
  if (!conf) return { least: rule.minBb, most: stored, likeliest: stored };
  // The converter counts before it narrows to float16, so a confidence that now equals the threshold may have counted.
  const threshold = roundTo(conf.dtype, rule.confTh);
  const values = toNumbers(conf);
  const least = clamp(values.filter((value) => value > threshold).length);
  const most = clamp(values.filter((value) => !(value < threshold)).length);
  if (stored === most) return { least, most, likeliest: stored };
  const rise = values.findIndex((value, row) => row > 0 && value > values[row - 1]);
  if (rise < 0) return { least, most, likeliest: least };
  // The rows that were cut off may have counted too.
  report('unsorted-confidence', `row ${rise} is more confident than row ${rise - 1}`);
  return { least, most: stored, likeliest: stored };
}
