// Every pair of vectors that is at least as close as a threshold: within one set, or between two.
import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { DisjointSets } from '../../base/disjoint-sets.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { writeIdList } from '../../storage/id-list-file.ts';
import { appendJsonLines } from '../../storage/json-lines.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { loadMatrix, requireSameDim, type MatrixOptions } from './matrix.ts';
import { shortScore, visitNeighbours, type Comparison } from './neighbours.ts';
import { DROP_FILE, PAIRS_FILE, type Duplicates, type Pair } from './results.ts';

const DEFAULT_COSINE = 0.95;
/** In float32, a unit vector's cosine with its own copy may fall short of 1. */
const LARGEST_COSINE = 1 - 2e-6;
const FIRST_DEPTH = 8;
const MAX_PAIRS = 10_000_000;
const PAIRS_LISTED = 1000;

export interface DuplicateOptions extends MatrixOptions, Comparison {
  source: string;
  against?: string;
  againstIds?: string;
  threshold?: number;
  out?: string;
  skipBad: boolean;
  force: boolean;
  /** How each set is read, where they differ. */
  first?: SourceOptions;
  second?: SourceOptions;
  onFound?(close: CloseVectors): void;
}

/** Links are between rows of the two lists of ids, closest first. */
export interface CloseVectors {
  ids: string[];
  otherIds: string[];
  links: Link[];
}

export interface FoundDuplicates extends Duplicates {
  path?: string;
  /** The closest thousand. */
  pairs: Pair[];
  device: string;
  skipped: SkippedItem[];
}

interface Link {
  a: number;
  b: number;
  score: number;
}

export async function findDuplicates(options: DuplicateOptions, context: Context): Promise<FoundDuplicates> {
  const { source, against, metric, out, force } = options;
  const threshold = thresholdOf(options);
  const sources = [source, against, options.ids, options.againstIds].filter((path) => path !== undefined);

  async function find(folder?: string): Promise<FoundDuplicates> {
    const bad = new BadItems(options.skipBad);
    const first = await loadMatrix(source, { ...options, ...options.first }, context, bad);
    const second = against
      ? await loadMatrix(
          against,
          { ...options, ...options.second, ids: options.againstIds, expectedModel: first.model },
          context,
          bad,
        )
      : first;
    requireSameDim(first, second);
    const sign = metric === 'l2' ? -1 : 1;
    const bound = sign * Math.fround(metric === 'cosine' ? Math.min(threshold, LARGEST_COSINE) : threshold);
    const links: Link[] = [];

    function visit(a: number, rows: Int32Array, scores: Float32Array, isAll: boolean): boolean {
      if (!isAll && sign * scores[scores.length - 1] >= bound) return false;
      for (let place = 0; place < rows.length && sign * scores[place] >= bound; place++) {
        if (against || rows[place] > a) links.push({ a, b: rows[place], score: scores[place] });
      }
      if (links.length <= MAX_PAIRS) return true;
      const reason = `more than ${formatCount(MAX_PAIRS)} pairs are this close`;
      throw new BoxwoodError('limit-exceeded', reason, { path: source }, { hint: 'Use a stricter --threshold.' });
    }

    const device = await visitNeighbours(
      first,
      second,
      { ...options, stage: 'Comparing', k: FIRST_DEPTH, visit },
      context,
    );
    links.sort((x, y) => sign * (y.score - x.score) || x.a - y.a || x.b - y.b);
    options.onFound?.({ ids: first.ids, otherIds: second.ids, links });
    const pairOf = ({ a, b, score }: Link): Pair => ({ a: first.ids[a], b: second.ids[b], score: shortScore(score) });
    const { dropped, ...tally } = against ? leakedRows(links) : groupRows(links, first.ids.length);
    const summary = { source, against, metric, threshold, count: links.length, vectors: first.ids.length, ...tally };
    if (folder) {
      appendJsonLines(join(folder, PAIRS_FILE), links.values().map(pairOf));
      writeIdList(
        join(folder, DROP_FILE),
        Array.from(dropped, (row) => first.ids[row]),
      );
      writeProvenance<Duplicates>(folder, { kind: 'duplicates', sources, options: summary });
    }
    return { ...summary, pairs: links.slice(0, PAIRS_LISTED).map(pairOf), device, skipped: bad.skipped };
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

function leakedRows(links: Link[]): { affected: number; dropped: Int32Array } {
  const dropped = Int32Array.from(new Set(links.map(({ a }) => a))).sort();
  return { affected: dropped.length, dropped };
}

/** Pairs link rows into groups. The first row of each group stays, and the others are dropped. */
function groupRows(links: Link[], rows: number): { affected: number; groups: number; dropped: Int32Array } {
  const groups = new DisjointSets(rows);
  const members = new Set<number>();
  for (const { a, b } of links) {
    members.add(a).add(b);
    groups.join(a, b);
  }
  const dropped = Int32Array.from(members)
    .filter((row) => groups.find(row) !== row)
    .sort();
  return { affected: members.size, groups: members.size - dropped.length, dropped };
}
