// k-means in which every cluster must be equally large, so that near nodes share a part and few edges are cut.
import { checkpoint, type Context } from '../../base/context.ts';
import { Random } from '../../base/random.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import { emptyHits, type Hits, type CallOptions } from '../../compute/vectors/hits.ts';
import { clusterMeans } from '../../compute/vectors/maths.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { byRange } from './assign.ts';
import { sizesOf, type Book } from './graph.ts';
import { featureBlocks, type Nodes } from './nodes.ts';

const SAMPLE_PER_PART = 256;
const MAX_SAMPLE_VALUES = 1 << 26;
const MAX_ROUNDS = 20;
/** A node whose nearest few parts are all full goes to any with room. */
const CHOICES = 8;

export async function byCluster(
  nodes: Nodes,
  parts: number,
  options: { seed: number; threads?: number },
  context: Context,
): Promise<Book> {
  const { dim, ids } = nodes;
  const work: CallOptions = { signal: context.signal, threads: options.threads };
  const random = new Random(options.seed);
  const sample = sampleOf(
    nodes,
    Math.max(parts, Math.min(parts * SAMPLE_PER_PART, Math.floor(MAX_SAMPLE_VALUES / dim))),
    random,
  );
  const choices = Math.min(parts, CHOICES);
  const nearest = async (centres: Float32Array, points: Float32Array, k: number): Promise<Hits> => {
    const search = await openExactSearch(ndarray('float32', [centres.length / dim, dim], centres), 'l2', 'cpu');
    return search.search(points, k, work).finally(() => search.close());
  };

  // k-means++: each first centre is drawn in proportion to its squared distance from those before it.
  let centres: Float32Array = new Float32Array(parts * dim);
  const distances = new Float32Array(sample.length / dim).fill(Infinity);
  for (let part = 0; part < parts; part++) {
    const row = part === 0 ? random.below(distances.length) : drawWeighted(distances, random);
    const centre = sample.subarray(row * dim, (row + 1) * dim);
    centres.set(centre, part * dim);
    (await nearest(centre, sample, 1)).scores.forEach(
      (score, other) => (distances[other] = Math.min(distances[other], score)),
    );
  }
  for (let round = 0; round < MAX_ROUNDS; round++) {
    context.progress({ stage: 'Clustering', done: round, total: MAX_ROUNDS, unit: 'rounds' });
    const before = centres;
    const book = fillEvenly(await nearest(centres, sample, choices), choices, parts);
    centres = (await clusterMeans(sample, book, parts, context)).means;
    if (centres.every((value, index) => value === before[index])) break;
  }

  const all = emptyHits(ids.length, choices);
  for (const { start, block } of featureBlocks(nodes)) {
    await checkpoint(context);
    const { scores, labels } = await nearest(centres, toFloat32(block), choices);
    all.scores.set(scores, start * choices);
    all.labels.set(labels, start * choices);
    context.progress({ stage: 'Assigning', done: start + block.shape[0], total: ids.length, unit: 'nodes' });
  }
  return fillEvenly(all, choices, parts);
}

function sampleOf(nodes: Nodes, size: number, random: Random): Float32Array {
  const chosen = random.shuffle(Uint32Array.from(nodes.ids.keys())).subarray(0, size).sort();
  const sample = new Float32Array(chosen.length * nodes.dim);
  chosen.forEach((node, row) => sample.set(toFloat32(nodes.rows(node, node + 1)), row * nodes.dim));
  return sample;
}

function drawWeighted(weights: Float32Array, random: Random): number {
  let rest = random.fraction() * weights.reduce((sum, weight) => sum + weight, 0);
  return Math.max(
    0,
    weights.findIndex((weight) => (rest -= weight) < 0),
  );
}

/** Nodes with the most to lose from their second choice choose first. */
function fillEvenly({ scores, labels }: Hits, choices: number, parts: number): Book {
  const book = new Uint32Array(scores.length / choices);
  const vacancies = sizesOf(byRange(book.length, parts), parts);
  const regret = new Float32Array(book.length).map(
    (_, node) => scores[node * choices + 1] - scores[node * choices] || 0,
  );
  for (const node of Uint32Array.from(book.keys()).sort((a, b) => regret[b] - regret[a] || a - b)) {
    const wanted = labels.subarray(node * choices, (node + 1) * choices).find((part) => vacancies[Number(part)] > 0);
    book[node] = wanted === undefined ? vacancies.findIndex((free) => free > 0) : Number(wanted);
    vacancies[book[node]]--;
  }
  return book;
}
