import { basename, join } from 'node:path';
import { BadItems, type SkippedItem } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { toFloat32 } from '../formats/array-values.ts';
import { writeOutput } from '../storage/atomic-output.ts';
import { sizeOnDisk } from '../storage/files.ts';
import { writeProvenance } from '../storage/provenance.ts';
import { asFaissIds, numberedIds } from '../vectors/ids.ts';
import { unitRows } from '../vectors/maths.ts';
import { readVectors } from '../vectors/read-vectors.ts';
import { openVectorSources, totalCount } from '../vectors/sources/formats.ts';
import type { Ids, SourceOptions, VectorSource } from '../vectors/sources/source.ts';
import { exactFactory, ExactWriter } from './exact-file.ts';
import { requireDevice } from './exact-search.ts';
import { engineMetric, type DeviceChoice, type Metric } from './hits.ts';
import { ID_TABLE_FILE, writeIdTable } from './id-table.ts';
import { INDEX_FILE } from './locate.ts';
import type { IndexFacts } from './vector-index.ts';

export interface BuildOptions extends SourceOptions {
  sources: string[];
  out: string;
  metric: Metric;
  ids?: string;
  device: DeviceChoice;
  skipBad: boolean;
  force: boolean;
  threads?: number;
}

export interface BuiltIndex {
  path: string;
  count: number;
  dim: number;
  factory: string;
  metric: Metric;
  firstId: string;
  device: string;
  bytes: number;
  skipped: SkippedItem[];
}

export async function buildIndex(options: BuildOptions, context: Context): Promise<BuiltIndex> {
  const { out, metric, ids: idsFile, force, threads } = options;
  await requireDevice(options.device);
  const sources = await openVectorSources(options.sources, { ...options, except: idsFile });
  if (idsFile === undefined && !sources[0].hasIds) warnOfOrder(sources, options.sources, context);
  const [{ dim }] = sources;
  // Unit vectors are not float16 values, and rounding them would reorder near neighbours.
  const dtype = metric !== 'cosine' && sources.every((source) => source.dtype === 'float16') ? 'float16' : 'float32';
  const factory = exactFactory(dtype, 'IDMap2');
  const paths = sources.map(({ path }) => path);
  const spec = { path: out, force, sources: paths.concat(idsFile ?? []), folderMarkers: [INDEX_FILE] };

  return writeOutput(spec, context, async ({ path: folder }) => {
    const bad = new BadItems(options.skipBad);
    const total = totalCount(sources);
    const pieces: Ids[] = [];
    let count = 0;
    const writer = new ExactWriter(join(folder, INDEX_FILE), { dtype, dim, metric: engineMetric(metric) });
    try {
      for await (const { vectors, ids } of readVectors(sources, { dtype, idsFile, bad, context, threads })) {
        writer.append(metric === 'cosine' ? unitRows(toFloat32(vectors), dim) : vectors.bytes);
        pieces.push(asFaissIds(ids) ?? ids);
        count += ids.length;
        context.progress({ stage: 'Adding vectors', done: count, total, unit: 'vectors' });
      }
      bad.requireSome(count, 'vector', { path: options.sources[0] });
      const { idType, labels } = storeIds(folder, pieces);
      writer.finish(count, labels);
      const pool = sources.find((source) => source.pool)?.pool;
      const facts: IndexFacts = { factory, metric, idType, ids: idsFile, pool };
      writeProvenance(folder, { kind: 'index', sources: paths, options: facts });
    } finally {
      writer.close();
    }
    const [firstId, bytes] = [String(pieces[0][0]), sizeOnDisk(folder)];
    return { path: out, count, dim, factory, metric, firstId, device: 'cpu', bytes, skipped: bad.skipped };
  });
}

/** The labels that FAISS gets: the ids if it can hold them all, and otherwise their places in a table. */
function storeIds(folder: string, pieces: Ids[]): { idType: IndexFacts['idType']; labels: BigInt64Array[] } {
  const integers = pieces.map(asFaissIds);
  if (integers.every((piece) => piece !== undefined)) return { idType: 'integer', labels: integers };
  writeIdTable(join(folder, ID_TABLE_FILE), pieces);
  let end = 0;
  return { idType: 'text', labels: pieces.map(({ length }) => numberedIds((end += length) - length, length)) };
}

/** Row numbers depend on the order of a folder's files, and `10.npy` before `2.npy` is rarely what was meant. */
function warnOfOrder(sources: VectorSource[], given: string[], context: Context): void {
  if (given.length > 1 || sources.length < 2) return;
  const names = sources.map(({ path }) => basename(path));
  const { compare } = new Intl.Collator('en', { numeric: true });
  const late = names.findIndex((name, index) => index > 0 && compare(names[index - 1], name) > 0);
  if (late < 0) return;
  const order = `${names[late - 1]} comes before ${names[late]}`;
  context.warn(
    `Vectors are numbered in the order of Python's sorted(), so ${order}; list the files to choose the order`,
  );
}
