// A map: positions.npy [n, 2], neighbours.npy [n, k] as rows of the map, ids.json and boxwood.json.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { Random } from '../../base/random.ts';
import { counted, formatCount } from '../../base/wording.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { unitRows } from '../../compute/vectors/maths.ts';
import type { MadeFrom } from '../../data/datasets/made-from.ts';
import type { KindReader, Description } from '../../data/kind.ts';
import { sourceFacts, sourceStatesOf } from '../../data/source-facts.ts';
import { attachMade } from '../../data/vectors/of-samples.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import { toFloat32, toNumbers } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import { decodeNpy, encodeNpy } from '../../formats/arrays/npy.ts';
import { backendMetric, type Metric } from '../../formats/faiss/metric.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { ID_TABLE_FILE, readIdTable, writeIdTable } from '../../storage/id-table.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { readProvenance, writeProvenance } from '../../storage/provenance.ts';
import { project } from './project.ts';
import { sampleVectors } from './sample-vectors.ts';

const POSITIONS_FILE = 'positions.npy';
const NEIGHBOURS_FILE = 'neighbours.npy';
const NEIGHBOURS = 10;
const QUERIES_PER_BATCH = 1024;

export interface MapOptions extends SourceOptions {
  source: string;
  out: string;
  sample: number;
  metric?: Metric;
  device: DeviceChoice;
  seed: number;
  force: boolean;
  threads?: number;
}

interface MapFacts {
  /** The source's vectors, of which the map may hold a sample. */
  total: number;
  metric: Metric;
  seed: number;
  samples?: MadeFrom;
}

export async function makeMap(
  options: MapOptions,
  context: Context,
): Promise<{ path: string; count: number; total: number }> {
  const { source, out, force, seed } = options;
  const { samples, ...made } = await writeOutput(
    { path: out, force, sources: [source], folder: LAYOUTS.map },
    context,
    async ({ path }) => {
      const random = new Random(seed);
      const { ids, dim, total, ...sample } = await sampleVectors(source, options.sample, options, random, context);
      if (ids.length < 3)
        throw new BoxwoodError('empty-input', `a map needs 3 vectors, and it has ${ids.length}`, { path: source });
      const metric = options.metric ?? sample.metric ?? 'cosine';
      const vectors = metric === 'cosine' ? unitRows(sample.vectors, dim) : sample.vectors;
      const neighbours = await nearestOthers(ndarray('float32', [ids.length, dim], vectors), metric, options, context);
      const positions = await project(vectors, dim, neighbours, random, context);
      writeFileSync(join(path, POSITIONS_FILE), encodeNpy(ndarray('float32', [ids.length, 2], positions)));
      writeFileSync(
        join(path, NEIGHBOURS_FILE),
        encodeNpy(ndarray('int32', [ids.length, neighbours.length / ids.length], neighbours)),
      );
      writeIdTable(join(path, ID_TABLE_FILE), [ids]);
      const facts = { total, metric, seed, samples: sample.samples?.madeFrom };
      writeProvenance<MapFacts>(path, { kind: 'map', sources: [source], options: facts });
      return { path: out, count: ids.length, total, samples: sample.samples };
    },
  );
  await attachMade('map', out, samples, context);
  return made;
}

async function nearestOthers(
  matrix: NdArray,
  metric: Metric,
  { device, threads }: MapOptions,
  context: Context,
): Promise<Int32Array> {
  const [count, dim] = matrix.shape;
  const k = Math.min(NEIGHBOURS, count - 1);
  const neighbours = new Int32Array(count * k);
  await closing(await openExactSearch(matrix, backendMetric(metric), device), async (search) => {
    for (let start = 0; start < count; start += QUERIES_PER_BATCH) {
      context.progress({ stage: 'Finding neighbours', done: start, total: count, unit: 'vectors' });
      const queries = toFloat32(matrix).subarray(start * dim, (start + QUERIES_PER_BATCH) * dim);
      const { labels } = await search.search(queries, k + 1, { signal: context.signal, threads, warn: context.warn });
      for (let row = 0; row < queries.length / dim; row++) {
        const found = Array.from(labels.subarray(row * (k + 1), (row + 1) * (k + 1)), Number);
        neighbours.set(found.filter((other) => other !== start + row).slice(0, k), (start + row) * k);
      }
    }
  });
  return neighbours;
}

export interface MapPoints {
  ids: string[];
  positions: Float32Array;
  /** The same number for each point. */
  neighbours: Int32Array;
}

export function readMap(folder: string): MapPoints {
  const table = readIdTable(join(folder, ID_TABLE_FILE));
  const [positions, neighbours] = [POSITIONS_FILE, NEIGHBOURS_FILE].map((name) =>
    at({ path: join(folder, name) }, () => {
      const array = decodeNpy(readFileSync(join(folder, name)));
      if (array.shape[0] === table.count) return array;
      throw new BoxwoodError('shape-mismatch', `it must have a row for each of ${counted(table.count, 'id')}`);
    }),
  );
  const ids = Array.from({ length: table.count }, (_, row) => table.idAt(row));
  return { ids, positions: toFloat32(positions).slice(), neighbours: Int32Array.from(toNumbers(neighbours)) };
}

export const mapKind: KindReader = {
  matches: (path: string): boolean => isFile(join(path, POSITIONS_FILE)) && readProvenance(path)?.kind === 'map',

  describe(path: string): Description {
    const count = readMap(path).ids.length;
    const { total = count, metric = '' } = readProvenance<MapFacts>(path)?.options ?? {};
    const facts: [string, string][] = [
      ['Points', count < total ? `${formatCount(count)}, sampled from ${formatCount(total)}` : formatCount(count)],
      ['Neighbours by', metric],
      ...sourceFacts(sourceStatesOf(path)),
    ];
    return { kind: 'map', title: 'Map', count, facts };
  },
};
