// What retrieval commands save: a folder with boxwood.json, which holds the summary, and the rows as JSON Lines.
import { join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder } from '../../base/files.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { JsonLines } from '../../storage/json-lines.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { readProvenance, resolveProvenance } from '../../storage/provenance.ts';
import type { SplitSources } from './split.ts';

export type Direction = 'textToImage' | 'imageToText';

export const RANKS_FILES = { textToImage: 'text_to_image.jsonl', imageToText: 'image_to_text.jsonl' };
export const PAIRS_FILE = 'pairs.jsonl';
export const GROUPS_FILE = 'groups.jsonl';
export const DROP_FILE = 'drop.txt';
export const HARD_IMAGES_FILE = 'txt2hardimgs_rank0.json';
export const HARD_TEXTS_FILE = 'img2hardtxts.json';

export interface Recalls {
  r1: number;
  r5: number;
  r10: number;
  medianRank: number;
  meanRank: number;
  queries: number;
  /** Queries for which the order of equal scores decides R@1, 5 or 10. */
  ties: number;
}

export interface Evaluation extends SplitSources, Record<Direction, Recalls> {
  metric: Metric;
  /** Of the six recalls. */
  mean: number;
}

export interface RankedQuery {
  id: string;
  /** Of its best own candidate, from 1. */
  rank: number;
  /** That candidate's score. */
  score: number;
  /** Its own image, or its own texts. */
  targets: string[];
  /** The best ten. */
  hits: { id: string; score: number }[];
}

/** Some queries' true pairs, beside those that were found. Identical vectors, which are never missed, count once. */
export interface RecallSample {
  vectors: number;
  pairs: number;
  found: number;
  /** The vectors that have a pair. */
  matched: number;
  /** Those of them whose pairs were all found. */
  complete: number;
}

export interface ClusterSearch {
  clusters: number;
  /** The clusters that each vector looked into. */
  probes: number;
  /** The share of the sample's pairs that were found, or null if it has none. 1 for an exact search. */
  recall: number | null;
  sample: RecallSample;
}

/** Results of the first release have nothing after `groups`, and are exact. */
export interface Duplicates extends Partial<ClusterSearch> {
  source: string;
  against?: string;
  metric: Metric;
  threshold: number;
  /** Pairs. */
  count: number;
  /** The vectors of `source`. */
  vectors: number;
  /** Those of them that are in a pair. */
  affected: number;
  /** Within one set: the groups that pairs link, also through others. */
  groups?: number;
  /** The ids in drop.txt. Within one set that is `affected - groups`, less those that only a chain links. */
  dropped?: number;
  /** The pairs that are kept: all, or if they are too many, one for each dropped vector. */
  listed?: number;
  method?: 'exact' | 'clusters';
}

export interface Group {
  keep: string[];
  /** Each is close to one of `keep`. */
  drop: string[];
}

/** `a` is in `source`; `b` is in `against`, or later in `source`. */
export interface Pair {
  a: string;
  b: string;
  score: number;
}

export interface Negatives extends SplitSources {
  metric: Metric;
  negatives: number;
  pick: 'hardest' | 'sample';
  texts: number;
  images: number;
}

export interface Summaries {
  evaluation: Evaluation;
  duplicates: Duplicates;
  negatives: Negatives;
}

export type ResultKind = keyof Summaries;
const RESULT_MARKERS = {
  evaluation: RANKS_FILES.textToImage,
  duplicates: PAIRS_FILE,
  negatives: HARD_TEXTS_FILE,
};

export function isResult(kind: ResultKind, path: string): boolean {
  return isFolder(path) && isFile(join(path, RESULT_MARKERS[kind])) && readProvenance(path)?.kind === kind;
}

export function readSummary<Kind extends ResultKind>(kind: Kind, path: string): Summaries[Kind] {
  if (!isResult(kind, path)) throw new BoxwoodError('unknown-format', `this is no saved ${kind} result`, { path });
  return resolveProvenance<Summaries[Kind]>(path)?.options as Summaries[Kind];
}

export interface Page<Row> {
  total: number;
  rows: Row[];
}

interface Range {
  offset: number;
  limit: number;
}

const openLines = new OpenCache((path) => new JsonLines<unknown>(path));

export function rankedQueries(path: string, direction: Direction): JsonLines<RankedQuery> {
  return openLines.get(join(path, RANKS_FILES[direction])) as JsonLines<RankedQuery>;
}

export function savedPairs(path: string): JsonLines<Pair> {
  return openLines.get(join(path, PAIRS_FILE)) as JsonLines<Pair>;
}

/** Worst failures first, unless `order` is `best`. */
export function queryPage(
  path: string,
  direction: Direction,
  range: Range & { order?: 'worst' | 'best' },
): Page<RankedQuery> {
  const { offset, limit, order } = range;
  const lines = rankedQueries(path, direction);
  const end = lines.count - offset;
  const rows = order === 'best' ? lines.slice(end - limit, end).reverse() : lines.slice(offset, offset + limit);
  return { total: lines.count, rows };
}

/** Closest first. */
export function pairPage(path: string, { offset, limit }: Range): Page<Pair> {
  const lines = savedPairs(path);
  return { total: lines.count, rows: lines.slice(offset, offset + limit) };
}
