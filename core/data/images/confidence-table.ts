// What the threshold explorer knows about a source, and its answer for any rule.
import type { Histogram } from '../../base/histogram.ts';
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
  const tally = new Map<number, number>();
  let [count, boxes, shortImages, plainBytes, compressedBytes] = [0, 0, 0, 0, 0];
  for (let image = 0; image < ends.length; image++) {
    const start = image > 0 ? ends[image - 1] : 0;
    const rows = ends[image] - start;
    const isStored = useStored && storedCounts[image] >= 0;
    if (!isStored && rule.mode === 'threshold' && precisions[image] === NO_CONFIDENCES) continue;
    let nbb = isStored ? storedCounts[image] : counters[precisions[image]](confidences, start, ends[image]);
    if (rows < nbb) shortImages++;
    if (rule.mode === 'fixed') nbb = Math.min(rows, nbb);
    tally.set(nbb, (tally.get(nbb) ?? 0) + 1);
    count++;
    boxes += nbb;
    const kept = Math.min(rows, nbb) * rowBytes[image];
    plainBytes += bytesInLmdb(plain.fixed + plain.perRowByte * kept, meanKeyBytes);
    compressedBytes += bytesInLmdb(compressed.fixed + compressed.perRowByte * kept, meanKeyBytes);
  }
  const seen = [...tally.keys()].sort((a, b) => a - b);
  const [min, max, mean] = [seen.at(0) ?? 0, seen.at(-1) ?? 0, boxes / count || 0];
  const counts = Array.from({ length: max - min + 1 }, (_, index) => tally.get(min + index) ?? 0);
  const shareAt = (limit: 'minBb' | 'maxBb'): number =>
    rule.mode === 'threshold' ? (tally.get(rule[limit]) ?? 0) / count : 0;
  const wholeFile = (bytes: number): number =>
    inPages(bytes) + inPages(count * (meanKeyBytes + 4)) + META_PAGES * PAGE_BYTES;
  return {
    count,
    histogram: { min, max, mean, counts },
    meanBoxes: mean,
    shareAtMin: shareAt('minBb'),
    shareAtMax: shareAt('maxBb'),
    shortImages,
    plainBytes: wholeFile(plainBytes),
    compressedBytes: wholeFile(compressedBytes),
  };
}

const PAGE_BYTES = 4096;
const PAGE_HEADER_BYTES = 16;
const NODE_BYTES = 10;
const LARGEST_NODE_BYTES = 2040;
/** LMDB starts with two meta pages. */
const META_PAGES = 2;

function inPages(bytes: number): number {
  return Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;
}

/** A small value shares a leaf page with others, and a large one takes whole pages. */
function bytesInLmdb(valueBytes: number, keyBytes: number): number {
  const node = NODE_BYTES + keyBytes + valueBytes;
  if (node <= LARGEST_NODE_BYTES) return PAGE_BYTES / Math.floor((PAGE_BYTES - PAGE_HEADER_BYTES) / node);
  return NODE_BYTES + keyBytes + 8 + inPages(PAGE_HEADER_BYTES + valueBytes);
}
