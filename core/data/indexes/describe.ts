// What `inspect` says about indexes, ours and other tools'.
import type { Context } from '../../base/context.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { counted, formatBytes, formatCount, formatShare, someOf } from '../../base/wording.ts';
import { formatParameters, type SearchParameters } from '../../compute/vectors/hits.ts';
import { arrayToJson, type ArrayJson } from '../../formats/arrays/array-values.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { HEADER_BYTES, readFaissHeader, typeName } from '../../formats/faiss/faiss-file.ts';
import { SCORE_MEANINGS, type Metric } from '../../formats/faiss/metric.ts';
import type { LinkTarget } from '../../storage/links.ts';
import { lineageOf } from '../datasets/made-from.ts';
import { isIndex } from '../index-files/locate.ts';
import { FACT, type Description, type KindReader } from '../kind.ts';
import { sourceFacts } from '../source-facts.ts';
import type { Pool } from '../vectors/sources/source.ts';
import type { IndexFacts } from './index-folder.ts';
import { sourceStates } from './sources.ts';
import type { Tuning } from './tune.ts';
import { cachedIndex, type VectorIndex } from './vector-index.ts';

export interface IndexDescription extends Description {
  kind: 'index';
  dim: number;
  /** The FAISS file. */
  file: string;
  /** Absent for another tool's approximate index, whose file does not keep it. */
  factory?: string;
  type: string;
  exact: boolean;
  metric: Metric | 'other';
  idType: IndexFacts['idType'];
  /** What it was built from; for an image DB, the variant's folder. Empty for another tool's index. */
  sources: string[];
  /** Each source and file of ids, and whether it is still as it was. */
  sourceStates: LinkTarget[];
  /** Set if it was built from an image DB. */
  pool?: Pool;
  /** What made its vectors, and so can embed a text or a photo as a query. */
  model?: string;
  /** Whether that model is a detector, which reads no text. */
  isDetected: boolean;
  bytes: number;
  /** The saved search parameters. */
  parameters: SearchParameters;
  /** The recall and latency curve, as measured by the build. */
  tuning?: Tuning;
}

const POOL_MEANINGS = { mean: 'an image (the mean of its regions)', regions: 'a region, with the id key#row' };

export const indexKind: KindReader = {
  matches: isIndex,

  async describe(path: string, _: unknown, context: Context): Promise<IndexDescription> {
    await cachedIndex(path).verifyAnySize(context);
    const index = cachedIndex(path);
    if (index.layout) return describeIndex(index, {});
    // Only reading it all tells whether an index of another layout is whole.
    return index.use({ signal: context.signal, device: 'cpu' }, async ({ parameters }) =>
      describeIndex(index, parameters),
    );
  },

  record(path: string, key: string, _: unknown, { signal }: Context): Promise<{ vector: ArrayJson }> {
    const index = cachedIndex(path);
    return index.use({ signal, device: 'cpu' }, async (loaded) => {
      const values = await loaded.reconstruct(BigInt64Array.of(index.labelOf(key)), { signal });
      const vector = arrayToJson(ndarray('float32', [values.length], values));
      return { vector: { ...vector, dtype: index.layout?.dtype ?? vector.dtype } };
    });
  },
};

function describeIndex(index: VectorIndex, parameters: SearchParameters): IndexDescription {
  const { header, layout, provenance, metric, idTable } = index;
  const { file, folder } = index.location;
  const { dim, count } = header;
  const factory = layout?.factory ?? provenance?.options.factory;
  const type = factory ?? typeOf(index);
  const [sources, pool] = [provenance?.sources ?? [], provenance?.options.pool];
  const bytes = sizeOnDisk(folder ?? file);
  const facts: [string, string][] = [
    ['Type', type + (layout ? ' (exact)' : header.trained ? '' : ' (not trained)')],
    ['Vectors', `${formatCount(count)}, each of ${counted(dim, 'dimension')}`],
    ['Score', SCORE_MEANINGS[metric]],
    ['Ids', idTable?.count ? `text, such as ${idTable.idAt(0)}` : 'integers'],
    [FACT.size, formatBytes(bytes)],
  ];
  const tuning = provenance?.options.tuning;
  if (formatParameters(parameters)) facts.push(['Search', formatParameters(parameters)]);
  if (tuning)
    facts.push([`Recall@${tuning.k}`, `≈ ${formatShare(tuning.recall)}, from ${formatCount(tuning.queries)} queries`]);
  if (pool) facts.push(['Each vector', POOL_MEANINGS[pool]]);
  const madeFrom = [provenance?.options.samples, ...sources.flatMap(lineageOf).map((ancestor) => ancestor.madeFrom)];
  const filters = new Set(madeFrom.flatMap((made) => [made?.where ?? [], made?.top ?? []].flat()));
  if (filters.size > 0) facts.push(['Samples', `only those that a filter kept: ${[...filters].join('; ')}`]);
  const model = provenance?.options.model?.name;
  if (model) facts.push(['Model', model]);
  if (sources.length > 0) facts.push([FACT.builtFrom, someOf(sources, 3)]);
  const states = provenance ? sourceStates(provenance) : [];
  facts.push(...sourceFacts(states));
  const idType = idTable ? 'text' : 'integer';
  const details = { file, factory, type, exact: Boolean(layout), metric, idType, sources, pool, model, bytes } as const;
  return {
    kind: 'index',
    title: 'Index',
    count,
    dim,
    dtype: layout?.dtype,
    ...details,
    isDetected: provenance?.options.model?.regions !== undefined,
    sourceStates: states,
    parameters,
    tuning,
    facts,
  };
}

function typeOf({ header: { tag, metric }, location }: VectorIndex): string {
  if (!tag.startsWith('IxM') || metric === 'other') return typeName(tag);
  const inner = withFile(location.file, (file) => readFaissHeader(file, HEADER_BYTES));
  return `${typeName(tag)} around ${typeName(inner.tag)}`;
}
