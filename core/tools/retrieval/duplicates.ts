// The pairs of vectors that are at least as close as a threshold: within one set, or between two.
import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import type { DisjointSets } from '../../base/disjoint-sets.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { counted, formatCount } from '../../base/wording.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { writeIdList } from '../../storage/id-list-file.ts';
import { appendJsonLines } from '../../storage/json-lines.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { comparing, searchMatches, sideOf, visitMatches, type Pairing, type VisitMatches } from './close-pairs.ts';
import { clusterMatches } from './cluster-pairs.ts';
import { loadMatrix, requireSameDim, type Matrix, type MatrixOptions } from './matrix.ts';
import { hasExtremes, shortScore, takesGpu, type Comparison } from './neighbours.ts';
import { orderBy, PairTally, type Links } from './pair-tally.ts';
import { DROP_FILE, GROUPS_FILE, PAIRS_FILE, type Duplicates, type Group, type Pair } from './results.ts';

const DEFAULT_COSINE = 0.95;
/** In float32, a unit vector's cosine with its own copy may fall short of 1. */
const LARGEST_COSINE = 1 - 2e-6;
const DEFAULT_RECALL = 0.99;
const DEFAULT_SAMPLE = 4000;
/** Those of 100,000 vectors among themselves. */
const MOST_EXACT_COMPARISONS = 5e9;
/** With fewer vectors on one side, clusters and their samples cost about as much as they save. */
const FEWEST_FOR_CLUSTERS = 20_000;
const PAIRS_RETURNED = 1000;
const REGION_ID = /\.npz#\d+$/;
const LINES_AT_ONCE = 1 << 14;

export interface DuplicateOptions extends MatrixOptions, Comparison {
  source: string;
  against?: string;
  againstIds?: string;
  threshold?: number;
  method: 'auto' | 'exact' | 'clusters';
  recall?: number;
  sample?: number;
  seed: number;
  out?: string;
  skipBad: boolean;
  force: boolean;
  /** How each set is read, where they differ. */
  first?: SourceOptions;
  second?: SourceOptions;
  onFound?(close: CloseVectors): void;
}

export interface CloseVectors {
  ids: string[];
  otherIds: string[];
  /** Between rows of the two lists of ids, closest first: each vector to leave out, and its match that stays. */
  links: { a: number; b: number }[];
  /** Within one set. */
  groups: DisjointSets;
}

export interface FoundDuplicates extends Duplicates {
  path?: string;
  /** The closest thousand. */
  pairs: Pair[];
  device: string;
  skipped: SkippedItem[];
}

export async function findDuplicates(options: DuplicateOptions, context: Context): Promise<FoundDuplicates> {
  const { source, against, metric, out, force } = options;
  const threshold = thresholdOf(options);
  checkMethod(options);
  const sources = [source, against, options.ids, options.againstIds].filter((path) => path !== undefined);

  async function find(folder?: string): Promise<FoundDuplicates> {
    const bad = new BadItems(options.skipBad);
    const sign = metric === 'l2' ? -1 : 1;
    const bound = sign * Math.fround(metric === 'cosine' ? Math.min(threshold, LARGEST_COSINE) : threshold);
    const first = await loadMatrix(source, { ...options, ...options.first }, context, bad);
    const other = { ...options, ...options.second, ids: options.againstIds, expectedModel: first.model };
    const second = against ? await loadMatrix(against, other, context, bad) : first;
    requireSameDim(first, second);
    const queries = await sideOf(first, metric === 'l2', bound, context);
    const candidates = against ? await sideOf(second, metric === 'l2', bound, context) : queries;
    const pairing = { queries, candidates, bound, metric, device: options.device, threads: options.threads };
    const tally = new PairTally(pairing);
    const { device, ...search } = await findMatches(pairing, options, tally.visit, context);

    const drops = tally.finish();
    const dropped = (against ? drops.a : drops.b).subarray(0, drops.count);
    const members = against ? undefined : await membersOf(tally.groups, first.ids.length, context);
    const listed = tally.allPairs() ?? drops;
    const order = await listed.closestFirst(context);
    const pairAt = (at: number): Pair => {
      return { a: first.ids[listed.a[at]], b: second.ids[listed.b[at]], score: shortScore(sign * listed.scores[at]) };
    };
    const summary = {
      ...{ source, against, metric, threshold, count: tally.count, vectors: first.ids.length },
      affected: members?.length ?? dropped.length,
      ...(members && { groups: members.filter((row) => tally.groups.find(row) === row).length }),
      ...{ dropped: dropped.length, listed: listed.count, ...search },
    };
    if (options.onFound) {
      const links = await linksOf(drops, context);
      options.onFound({ ids: first.ids, otherIds: second.ids, links, groups: tally.groups });
    }
    if (folder) {
      await writeLines(join(folder, PAIRS_FILE), order.values().map(pairAt), context);
      if (members)
        await writeLines(join(folder, GROUPS_FILE), groupsOf(members, tally.groups, dropped, first), context);
      writeIdList(
        join(folder, DROP_FILE),
        Array.from(dropped, (row) => first.ids[row]),
      );
      if (dropped.length > 0) warnOfIds(first, context);
      writeProvenance<Duplicates>(folder, { kind: 'duplicates', sources, options: summary });
    }
    return { ...summary, pairs: Array.from(order.subarray(0, PAIRS_RETURNED), pairAt), device, skipped: bad.skipped };
  }

  if (out === undefined) return find();
  const spec = { path: out, force, sources, folder: LAYOUTS.duplicates };
  return { ...(await writeOutput(spec, context, ({ path }) => find(path))), path: out };
}

export function thresholdOf({ metric, threshold }: DuplicateOptions): number {
  if (metric !== 'cosine') {
    if (threshold !== undefined) return threshold;
    throw new BoxwoodError('usage', `--metric ${metric} needs --threshold, since its scores have no fixed scale`);
  }
  if (Math.abs(threshold ?? 0) > 1) throw new BoxwoodError('usage', '--threshold: a cosine lies between -1 and 1');
  return threshold ?? DEFAULT_COSINE;
}

function asksForClusters({ method, recall, sample }: DuplicateOptions): boolean {
  return method === 'clusters' || recall !== undefined || sample !== undefined;
}

export function checkMethod(options: DuplicateOptions): void {
  if (!asksForClusters(options)) return;
  if (options.method === 'exact')
    throw new BoxwoodError('usage', '--recall and --sample apply only to --method clusters');
  if (options.device !== 'gpu') return;
  const hint = 'Leave out --device, or else --method, --recall and --sample.';
  throw new BoxwoodError('usage', 'clusters are searched on the CPU, and a GPU compares all pairs', {}, { hint });
}

async function findMatches(
  pairing: Pairing,
  options: DuplicateOptions,
  visit: VisitMatches,
  context: Context,
): Promise<Pick<FoundDuplicates, 'device' | 'method' | 'clusters' | 'probes' | 'recall' | 'sample'>> {
  const { queries, candidates, metric, device } = pairing;
  const [n, m] = [queries.distinct.length, candidates.distinct.length];
  const isLarge = (n * m) / (queries === candidates ? 2 : 1) > MOST_EXACT_COMPARISONS;
  const gains = options.method === 'auto' && device !== 'gpu' && isLarge && Math.min(n, m) > FEWEST_FOR_CLUSTERS;
  const isExtreme = metric !== 'cosine' && (await hasExtremes([queries, candidates], context));
  if (isExtreme && (gains || asksForClusters(options))) {
    const [reason, hint] = [
      'some values are too large or too small for clusters',
      'Scale them, or use --method exact.',
    ];
    throw new BoxwoodError('bad-value', reason, { path: queries.path }, { hint });
  }
  if (gains || asksForClusters(options)) {
    const { recall = DEFAULT_RECALL, sample = DEFAULT_SAMPLE, seed } = options;
    const search = await clusterMatches(pairing, { recall, sample, seed }, visit, context);
    const { pairs, found } = search.sample;
    if (found < recall * pairs) {
      const missed = `${formatCount(pairs - found)} of the sample's ${counted(pairs, 'pair')}`;
      context.warn(`The clusters missed ${missed}. A higher --recall finds more, and --method exact finds all`);
    }
    return { device: 'cpu', method: 'clusters', ...search };
  }
  if (isExtreme || (await takesGpu(queries, candidates, pairing))) {
    return { device: await searchMatches(pairing, visit, context), method: 'exact', recall: 1 };
  }
  const onDone = (done: number): void => comparing(pairing, done, context);
  onDone(0);
  await visitMatches(pairing, { rows: queries.distinct, onDone }, visit, context);
  return { device: 'cpu', method: 'exact', recall: 1 };
}

/** The rows that are in a pair, group by group, and ascending in each. */
async function membersOf(groups: DisjointSets, rows: number, context: Context): Promise<Uint32Array> {
  const isMember = new Uint8Array(rows);
  for (let row = 0; row < rows; row++) if (groups.find(row) !== row) isMember[row] = isMember[groups.find(row)] = 1;
  const members = new Uint32Array(rows).map((_, row) => row).filter((row) => isMember[row]);
  const order = await orderBy([members.map((row) => groups.find(row))], members.length, context);
  return order.map((at) => members[at]);
}

function* groupsOf(
  members: Uint32Array,
  groups: DisjointSets,
  dropped: Uint32Array,
  { ids }: Matrix,
): Generator<Group> {
  const isDropped = new Uint8Array(ids.length);
  for (const row of dropped) isDropped[row] = 1;
  for (let at = 0; at < members.length;) {
    const [group, first]: [Group, number] = [{ keep: [], drop: [] }, members[at]];
    for (; at < members.length && groups.find(members[at]) === first; at++) {
      group[isDropped[members[at]] ? 'drop' : 'keep'].push(ids[members[at]]);
    }
    yield group;
  }
}

async function linksOf(links: Links, context: Context): Promise<CloseVectors['links']> {
  return Array.from(await links.closestFirst(context), (at) => ({ a: links.a[at], b: links.b[at] }));
}

async function writeLines(path: string, values: Iterable<unknown>, context: Context): Promise<void> {
  appendJsonLines(path, []);
  for (const batch of batchesOf(values, LINES_AT_ONCE)) {
    await checkpoint(context);
    appendJsonLines(path, batch);
  }
}

function warnOfIds({ path, hasIds, ids }: Matrix, context: Context): void {
  if (!hasIds) {
    context.warn(
      `${path} has no ids, so ${DROP_FILE} lists row numbers from 0. To leave records out of a DB, give --ids`,
    );
  } else if (ids.every((id) => REGION_ID.test(id))) {
    context.warn(`${DROP_FILE} lists regions, and leaves no image out of a DB. To compare images, give the image DB`);
  }
}
