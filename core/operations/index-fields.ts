// The inputs and results that the index commands share.
import * as z from 'zod';
import type { Context } from '../base/context.ts';
import { counted, formatBytes, formatFacts, formatShare, formatTable } from '../base/wording.ts';
import { formatParameters } from '../compute/vectors/hits.ts';
import type { Design } from '../data/indexes/build.ts';
import type { IndexRequest } from '../data/indexes/choose.ts';
import type { FeedPart } from '../data/indexes/feed.ts';
import type { Tuning } from '../data/indexes/tune.ts';
import { SCORE_MEANINGS, type Metric } from '../formats/faiss/metric.ts';
import { datasetVectorsIn, type DatasetVectorInput } from './dataset-vector-fields.ts';
import { common, field, path, paths, positiveInteger, size, skippedResult } from './fields.ts';
import type { NextStep } from './spec.ts';
import { variantFields } from './variant-fields.ts';
import { idsField, layoutFields, metricChoice, mixModelsField } from './vector-fields.ts';

const advanced = true;

export const indexField = field(path, "An index's folder, or a FAISS file", {
  role: 'input',
  valueName: 'INDEX',
  accepts: ['index'],
});

export const poolChoice = z.enum(['mean', 'regions']);
export const metricField = field(metricChoice.default('ip'), 'Inner product, cosine, or squared distance');

/** Which vectors to read. */
export const sourceFields = {
  sources: field(paths, 'Vector files, folders of them, vector stores or image DBs', {
    role: 'input',
    valueName: 'SOURCE',
    label: 'Vectors',
    accepts: ['image-db', 'vectors'],
  }),
  pool: field(poolChoice.default('mean'), 'For an image DB: a vector for each image, or each region'),
  ids: idsField('vector'),
  ...layoutFields,
  ...variantFields(true),
  mixModels: mixModelsField,
  skipBad: common.skipBad,
};

const count = positiveInteger.max(1 << 24).optional();

export const parameterFields = {
  nprobe: field(count, 'IVF: lists to scan for each query (default: tuned)', { advanced }),
  efSearch: field(count, 'HNSW: candidates to keep in a search (default: tuned)', { advanced, label: 'efSearch' }),
  kFactor: field(count, 'Refined indexes: rank k times this many hits again', { advanced, label: 'Refine factor' }),
};

/** Which index to make. */
export const requestFields = {
  recall: field(
    z.number('must be a number').gt(0, 'must be above 0').max(1, 'must be at most 1').optional(),
    'Choose and tune an index to find this share of the true 10 nearest, such as 0.95',
    { label: 'Target recall' },
  ),
  memory: field(size.optional(), 'The most that the index may take, such as 2G', {
    type: 'size',
    label: 'Memory limit',
  }),
  factory: field(
    z.string().trim().min(1, 'must not be empty').max(200).optional(),
    'A FAISS factory string, such as IVF1024,PQ32',
    {
      valueName: 'STRING',
      label: 'Factory string',
    },
  ),
  queries: field(path.optional(), 'Tune with these queries, in place of held-out vectors', {
    role: 'input',
    pick: 'file',
    accepts: ['vectors'],
    label: 'Tuning queries',
    advanced,
  }),
  ...parameterFields,
  efConstruction: field(count, 'HNSW: candidates to keep while adding (default: 40)', {
    advanced,
    label: 'efConstruction',
  }),
  trainSize: field(positiveInteger.optional(), 'Vectors to train on (default: 64 a list, and at least 65,536)', {
    advanced,
  }),
};

export const blockSizeField = field(
  positiveInteger.optional(),
  'Encode in blocks of this many vectors, which a restart keeps (default with ranks: 100000)',
  { advanced },
);

function pick(input: object, fields: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(input).filter(([name, value]) => name in fields && value !== undefined));
}

export function partIn(input: FeedPart): FeedPart {
  return { ...pick(input, sourceFields), sources: input.sources, mixModels: input.mixModels || undefined };
}

export function requestIn(input: IndexRequest): IndexRequest {
  return { ...pick(input, requestFields), seed: input.seed };
}

export async function designIn(
  input: FeedPart & IndexRequest & DatasetVectorInput & { metric: Metric },
  context: Context,
): Promise<Design> {
  const attached = await datasetVectorsIn(input.sources, input, context);
  const part = { ...partIn(input), ...(attached && { ...attached.options, sources: [attached.path] }) };
  return { parts: [part], request: requestIn(input), metric: input.metric };
}

export const builtResult = z.object({
  /** Absent while other ranks still have blocks to encode. */
  path: z.string().optional(),
  count: z.number(),
  dim: z.number(),
  factory: z.string(),
  metric: metricChoice,
  firstId: z.string(),
  device: z.string(),
  bytes: z.number(),
  tuning: z.custom<Tuning>().optional(),
  blocks: z.object({ total: z.number(), encoded: z.number(), missing: z.number() }).optional(),
  skipped: skippedResult,
});

export type Built = z.output<typeof builtResult>;

export function presentBuilt({ path, count, dim, bytes, factory, metric, device, tuning, blocks }: Built): string {
  if (path === undefined && blocks) {
    const left = `${blocks.missing} of ${blocks.total} are still missing; whoever ends the last one writes the index`;
    return `Encoded ${counted(blocks.encoded, 'block')}. ${left}.`;
  }
  const facts = formatFacts([
    ['Index', path],
    ['Holds', `${counted(count, 'vector')} of ${dim} dimensions, ${formatBytes(bytes)}`],
    ['Type', factory],
    ['Score', SCORE_MEANINGS[metric]],
    ['Device', device],
  ]);
  if (!tuning) return facts;
  const rows = tuning.curve.map(({ parameters, recall, msPerQuery }) => {
    const setting = formatParameters(parameters);
    const mark = setting === formatParameters(tuning.parameters) ? 'saved' : '';
    return [setting || '–', formatShare(recall), `${msPerQuery.toFixed(3)} ms`, mark];
  });
  return `${facts}\n\n${formatTable([['Search', `Recall@${tuning.k}`, 'Per query', ''], ...rows])}`;
}

export function afterBuilt({ path, firstId }: Built): NextStep[] {
  if (path === undefined) return [];
  return [
    { label: 'Search', operation: 'index search', input: { index: path, id: firstId } },
    { label: 'Export', operation: 'export', input: { paths: [path] } },
  ];
}
