// Makes a map. A sample is laid out from its exact neighbours, and a second pass places the other vectors on it.
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { Random } from '../../base/random.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { unitRows } from '../../compute/vectors/maths.ts';
import { attachMade } from '../../data/vectors/of-samples.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { backendMetric, type Metric } from '../../formats/faiss/metric.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { openMapSource, type MapSource } from './map-source.ts';
import { placer, type Place } from './place.ts';
import { project } from './project.ts';
import { writeMap, type MapPoints } from './vector-map.ts';

const NEIGHBOURS = 10;
/** A sample of up to so many is laid out whole. A larger one takes fewer, since placing the rest is quicker. */
const LAID_OUT = { whole: 100_000, ofLarger: 30_000 };
const QUERIES_PER_BATCH = 1024;
/** Of float32 values that are placed at once: 64 MiB. */
const BATCH_VALUES = 16 << 20;
const MOST_PLACED_AT_ONCE = 1 << 16;

export interface MapOptions extends SourceOptions {
  source: string;
  out: string;
  sample: number;
  laidOut?: number;
  metric?: Metric;
  device: DeviceChoice;
  seed: number;
  force: boolean;
  threads?: number;
}

export interface MadeMap {
  path: string;
  count: number;
  total: number;
  laidOut: number;
}

interface Sample {
  ids: string[];
  vectors: Float32Array;
  /** Each one's place in the source. */
  rows: number[];
  /** How many the source has. */
  total: number;
}

export async function makeMap(options: MapOptions, context: Context): Promise<MadeMap> {
  const { source: from, out, force, seed } = options;
  const output = { path: out, force, sources: [from], folder: LAYOUTS.map };
  const { samples, ...made } = await writeOutput(output, context, async ({ path }) => {
    const [random, source] = [new Random(seed), await openMapSource(from, options, context)];
    const { dim, samples, compressed } = source;
    const most = options.laidOut ?? (options.sample > LAID_OUT.whole ? LAID_OUT.ofLarger : options.sample);
    const sample = await sampleOf(source, Math.min(options.sample, most), random, context);
    const [{ ids, total }, laidOut] = [sample, sample.ids.length];
    if (laidOut < 3)
      throw new BoxwoodError('empty-input', `a map needs 3 vectors, and it has ${laidOut}`, { path: from });
    const metric = options.metric ?? source.metric ?? 'cosine';
    const scaled = (values: Float32Array): Float32Array => (metric === 'cosine' ? unitRows(values, dim) : values);
    const vectors = (sample.vectors = scaled(sample.vectors));
    const neighbours = await nearestOthers(vectors, dim, metric, options, context);
    let points: MapPoints = { ids, neighbours, positions: await project(vectors, dim, neighbours, random, context) };
    const count = Math.min(total, options.sample);
    if (count > laidOut) {
      const layout = { ...points, vectors, dim, metric: backendMetric(metric), k: neighbours.length / laidOut };
      const place = await placer(layout, random, options.threads, context);
      const others = { source, sample, count, random, place: (values: Float32Array) => place(scaled(values)) };
      points = await withOthers(points, others, context);
    }
    if (points.ids.length < count)
      throw new BoxwoodError('shape-mismatch', 'it changed while it was being read', { path: from });
    writeMap(path, points, from, {
      total,
      laidOut,
      metric,
      seed,
      compressed: compressed || undefined,
      samples: samples?.madeFrom,
    });
    return { path: out, count, total, laidOut, samples };
  });
  await attachMade('map', out, samples, context);
  return made;
}

/** At most `size` vectors, each as likely as any other. Reservoir sampling, since not every source knows its count. */
async function sampleOf(source: MapSource, size: number, random: Random, context: Context): Promise<Sample> {
  const { dim, count } = source;
  const vectors = new Float32Array(Math.min(size, count ?? size) * dim);
  const [ids, rows]: [string[], number[]] = [[], []];
  let total = 0;
  for await (const block of source.blocks()) {
    for (let row = 0; row < block.ids.length; row++, total++) {
      const slot = total < size ? total : random.below(total + 1);
      if (slot >= size) continue;
      [ids[slot], rows[slot]] = [String(block.ids[row]), total];
      vectors.set(block.values.subarray(row * dim, (row + 1) * dim), slot * dim);
    }
    context.progress({ stage: 'Sampling', done: total, total: count, unit: 'vectors' });
    await checkpoint(context);
  }
  return { ids, rows, vectors: vectors.subarray(0, ids.length * dim), total };
}

async function nearestOthers(
  vectors: Float32Array,
  dim: number,
  metric: Metric,
  { device, threads }: MapOptions,
  context: Context,
): Promise<Int32Array> {
  const count = vectors.length / dim;
  const k = Math.min(NEIGHBOURS, count - 1);
  const neighbours = new Int32Array(count * k);
  await closing(
    await openExactSearch(ndarray('float32', [count, dim], vectors), backendMetric(metric), device),
    async (search) => {
      for (let start = 0; start < count; start += QUERIES_PER_BATCH) {
        context.progress({ stage: 'Finding neighbours', done: start, total: count, unit: 'vectors' });
        const queries = vectors.subarray(start * dim, (start + QUERIES_PER_BATCH) * dim);
        const { labels } = await search.search(queries, k + 1, { signal: context.signal, threads, warn: context.warn });
        for (let row = 0; row < queries.length / dim; row++) {
          const found = Array.from(labels.subarray(row * (k + 1), (row + 1) * (k + 1)), Number);
          neighbours.set(found.filter((other) => other !== start + row).slice(0, k), (start + row) * k);
        }
      }
    },
  );
  return neighbours;
}

/** The laid-out points, and after them others in the source's order, up to `count`. */
async function withOthers(
  laid: MapPoints,
  {
    source,
    sample,
    count,
    random,
    place,
  }: { source: MapSource; sample: Sample; count: number; random: Random; place: Place },
  context: Context,
): Promise<MapPoints> {
  const [{ dim }, ids, k] = [source, [...laid.ids], laid.neighbours.length / laid.ids.length];
  const [positions, neighbours] = [new Float32Array(2 * count), new Int32Array(k * count)];
  positions.set(laid.positions);
  neighbours.set(laid.neighbours);
  const batchRows = Math.min(MOST_PLACED_AT_ONCE, Math.ceil(BATCH_VALUES / dim));
  const [batch, isLaidOut] = [new Float32Array(batchRows * dim), new Set(sample.rows)];
  let [placed, seen, left] = [ids.length, 0, sample.total - ids.length];
  for await (const block of source.blocks()) {
    for (let row = 0; row < block.ids.length && ids.length < count; row++) {
      if (isLaidOut.has(seen++) || random.below(left--) >= count - ids.length) continue;
      batch.set(block.values.subarray(row * dim, (row + 1) * dim), (ids.length - placed) * dim);
      ids.push(String(block.ids[row]));
      if (ids.length - placed < batchRows && ids.length < count) continue;
      const found = await place(batch.subarray(0, (ids.length - placed) * dim));
      positions.set(found.positions, 2 * placed);
      neighbours.set(found.neighbours, k * placed);
      placed = ids.length;
    }
    context.progress({ stage: 'Placing the rest', done: placed, total: count, unit: 'vectors' });
    await checkpoint(context);
  }
  return { ids, positions, neighbours };
}
