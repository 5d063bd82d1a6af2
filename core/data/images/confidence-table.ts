// What the threshold explorer knows about a source, and its answer for any rule.
import { histogramOf, type Histogram } from '../../base/histogram.ts';
import {
  LARGEST_NODE_BYTES,
  NODE_HEADER_BYTES,
  PAGE_BYTES,
  PAGE_HEADER_BYTES,
} from '../../storage/lmdb/lmdb-layout.ts';
import { boxCounter } from './box-rule.ts';
import type { BoxRule } from './variants.ts';

/** `precisions` holds positions in this list, or `NO_CONFIDENCES`. */
export const PRECISIONS = ['float16', 'float32', 'float64'] as const;
export const NO_CONFIDENCES = PRECISIONS.length;

/** A record takes `fixed` bytes, and `perRowByte` for each byte of the rows that it keeps. */
export interface SizeModel {
  fixed: number;
  perRowByte: number;
}

export interface ConfidenceTable {
  /** Image after image, each in descending order. */
  confidences: Float32Array | Float64Array;
  /** Where each image's confidences end. */
  ends: Uint32Array;
  precisions: Uint8Array;
  /** The bytes of one box in all of an image's arrays. */
  rowBytes: Uint32Array;
  /** What the nbb file of an image DB says, or -1. */
  storedCounts: Int32Array;
  plain: SizeModel;
  compressed: SizeModel;
  meanKeyBytes: number;
}

export interface ThresholdSummary {
  count: number;
  /** Of nbb, like a build's `boxes`. */
  histogram: Histogram;
  meanBoxes: number;
  /** The shares of the images whose nbb is the minimum, and the maximum. Both are 0 without a threshold. */
  shareAtMin: number;
  shareAtMax: number;
  /** The images that have fewer boxes than their nbb. */
  shortImages: number;
  plainBytes: number;
  compressedBytes: number;
}

/** A threshold leaves out the images without confidences. `useStored` is for the rule with which a DB was built. */
export function summarize(table: ConfidenceTable, rule: BoxRule, useStored: boolean): ThresholdSummary {
  const { confidences, ends, precisions, rowBytes, storedCounts, plain, compressed, meanKeyBytes } = table;
  const counters = [...PRECISIONS, 'float64' as const].map((dtype) => boxCounter(rule, dtype));
  const boxCounts = new Uint32Array(ends.length);
  let count = 0;
  let shortImages = 0;
  let plainBytes = 0;
  let compressedBytes = 0;
  for (let image = 0; image < ends.length; image++) {
    const start = image > 0 ? ends[image - 1] : 0;
    const rows = ends[image] - start;
    const isStored = useStored && storedCounts[image] >= 0;
    if (!isStored && rule.mode === 'threshold' && precisions[image] === NO_CONFIDENCES) continue;
    let nbb = isStored ? storedCounts[image] : counters[precisions[image]](confidences, start, ends[image]);
    if (rows < nbb) shortImages++;
    if (rule.mode === 'fixed') nbb = Math.min(rows, nbb);
    boxCounts[count++] = nbb;
    const kept = Math.min(rows, nbb) * rowBytes[image];
    plainBytes += bytesInLmdb(plain.fixed + plain.perRowByte * kept, meanKeyBytes);
    compressedBytes += bytesInLmdb(compressed.fixed + compressed.perRowByte * kept, meanKeyBytes);
  }
  const histogram = histogramOf(boxCounts.subarray(0, count));
  const shareAt = (limit: 'minBb' | 'maxBb'): number =>
    rule.mode === 'threshold' ? (histogram.counts[rule[limit] - histogram.min] ?? 0) / count : 0;
  const wholeFile = (bytes: number): number =>
    inPages(bytes) + inPages(count * (meanKeyBytes + 4)) + META_PAGES * PAGE_BYTES;
  return {
    count,
    histogram,
    meanBoxes: histogram.mean,
    shareAtMin: shareAt('minBb'),
    shareAtMax: shareAt('maxBb'),
    shortImages,
    plainBytes: wholeFile(plainBytes),
    compressedBytes: wholeFile(compressedBytes),
  };
}

/** A node, and its offset in the page. */
const NODE_BYTES = NODE_HEADER_BYTES + 2;
/** LMDB starts with two meta pages. */
const META_PAGES = 2;

function inPages(bytes: number): number {
  return Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;
}

/** A small value shares a leaf page with others, and a large one takes whole pages. */
function bytesInLmdb(valueBytes: number, keyBytes: number): number {
  const node = NODE_BYTES + keyBytes + valueBytes;
  if (node - 2 <= LARGEST_NODE_BYTES) return PAGE_BYTES / Math.floor((PAGE_BYTES - PAGE_HEADER_BYTES) / node);
  return NODE_BYTES + keyBytes + 8 + inPages(PAGE_HEADER_BYTES + valueBytes);
}
