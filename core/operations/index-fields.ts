// The inputs that the index commands share, and what they say of a built index.
import * as z from 'zod';
import type { Context } from '../base/context.ts';
import { counted, formatBytes, formatFacts, formatShare, formatTable } from '../base/wording.ts';
import { formatParameters } from '../compute/vectors/hits.ts';
import type { Design } from '../data/indexes/build.ts';
import type { IndexRequest } from '../data/indexes/choose.ts';
import type { FeedPart } from '../data/indexes/feed.ts';
import type { BuiltIndex } from '../data/indexes/index-folder.ts';
import { SCORE_MEANINGS, type Metric } from '../formats/faiss/metric.ts';
import { datasetVectorsIn, type DatasetVectorInput } from './dataset-vector-fields.ts';
import { ADVANCED, common, extraFile, field, path, paths, positiveInteger, share, size } from './fields.ts';
import type { NextStep } from './spec.ts';
import { variantFields } from './variant-fields.ts';
import { idsField, layoutFields, metricChoice, mixModelsField } from './vector-fields.ts';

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
  nprobe: field(count, 'IVF: lists to scan for each query', { defaultText: 'tuned', advanced: true }),
  efSearch: field(count, 'HNSW: candidates to keep in a search', {
    defaultText: 'tuned',
    advanced: true,
    label: 'efSearch',
  }),
  kFactor: field(count, 'Refined indexes: rank k times this many hits again', {
    defaultText: 'tuned',
    advanced: true,
    label: 'Refine factor',
  }),
};

/** Which index to make. */
export const requestFields = {
  recall: field(share.optional(), 'Choose and tune an index to find this share of the true 10 nearest, such as 0.95', {
    label: 'Target recall',
  }),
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
  queries: extraFile('Tune with these queries, in place of held-out vectors', {
    accepts: ['vectors'],
    label: 'Tuning queries',
  }),
  ...parameterFields,
  efConstruction: field(count, 'HNSW: candidates to keep while adding', {
    defaultText: '40',
    advanced: true,
    label: 'efConstruction',
  }),
  trainSize: field(
    positiveInteger.optional(),
    'Vectors to train on (default: 64 a list, and at least 65,536)',
    ADVANCED,
  ),
};

export const blockSizeField = field(
  positiveInteger.optional(),
  'Encode in blocks of this many vectors, which a restart keeps (default with ranks: 100000)',
  ADVANCED,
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

export function presentBuilt({ path, count, dim, bytes, factory, metric, device, tuning, blocks }: BuiltIndex): string {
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
  const curve = formatTable([['Search', `Recall@${tuning.k}`, 'Per query', ''], ...rows]);
  const entrants = tuning.contest?.map(({ factory: type, cpuMsPerQuery }) => [
    type,
    cpuMsPerQuery === undefined ? 'too inexact' : `${cpuMsPerQuery.toFixed(3)} ms`,
    type === factory ? 'chosen' : '',
  ]);
  return [
    facts,
    ...(entrants ? [formatTable([['Timed on a sample', 'CPU per query', ''], ...entrants])] : []),
    curve,
  ].join('\n\n');
}

export function afterBuilt({ path, firstId }: BuiltIndex): NextStep[] {
  if (path === undefined) return [];
  return [
    { label: 'Search', operation: 'index search', input: { index: path, id: firstId } },
    { label: 'Export', operation: 'export', input: { paths: [path] } },
  ];
}
