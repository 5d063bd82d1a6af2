// Flags and the settings file, resolved into what the pipeline does. A flag overrides the file.
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import type { ChosenFiles, FileChoice } from '../../../data/tfrecords/choose-files.ts';
import { chooseAndWarn, inferSchema, scanFiles } from '../../../data/tfrecords/scan.ts';
import { readSchema, VARIABLE, type FeatureSpec } from '../../../data/tfrecords/schema.ts';
import type { Task } from './labels.ts';
import { fileChoiceOf, readSettings, type Preprocess, type Settings } from './settings.ts';
import { ID_OF_EMBEDDING, isRecapLayout } from './tensors.ts';

const DEFAULT_BATCH_SIZE = 1024;
const DEFAULT_SHUFFLE_BUFFER = 1024;
const DEFAULT_FILES_PER_STREAM = 16;

export interface PipelineFlags extends FileChoice {
  config?: string;
  schema?: string;
  features?: string[];
  labels?: string[];
  batchSize?: number;
  shuffleBuffer?: number;
  keepPositives: number;
  keepNegatives: number;
  inference: boolean;
  skipBad: boolean;
  threads?: number;
}

export interface Pipeline extends ChosenFiles {
  /** The stored features that are parsed. */
  specs: FeatureSpec[];
  /** From each name in the batch to its stored name. */
  names: Map<string, string>;
  mantissaMasks: Record<string, number>;
  tasks: Task[];
  preprocess: Preprocess;
  /** Set for the layout of a recap model: the id lists that are joined. */
  sparse?: string[];
  /** Rows in a replica's batch, and rows read to make one. */
  batchSize: number;
  rowsPerBatch: number;
  shuffleBuffer: number;
  filesPerStream: number;
  skipBad: boolean;
}

export async function planPipeline(flags: PipelineFlags, world: number, context: Context): Promise<Pipeline> {
  const settings: Settings = flags.config ? readSettings(flags.config) : {};
  const namesFiles = Boolean(flags.sources?.length) || flags.root !== undefined;
  const maxFiles = flags.maxFiles ?? settings.num_files_to_keep;
  const chosen = chooseAndWarn({ ...(namesFiles ? flags : fileChoiceOf(settings)), maxFiles }, context);
  const skipBad = flags.skipBad || (settings.ignore_data_errors ?? false);

  const segdense = settings.seg_dense_schema;
  const schemaPath = flags.schema ?? segdense?.schema_path;
  const schema = schemaPath
    ? readSchema(schemaPath)
    : inferSchema(await scanFiles(chosen.files, { ...flags, skipBad }, context), context);
  const tasks = (flags.labels ?? Object.keys(settings.tasks ?? {})).map((label) => ({
    label,
    positiveRate: settings.tasks?.[label]?.pos_downsampling_rate ?? 1,
    negativeRate: settings.tasks?.[label]?.neg_downsampling_rate ?? 1,
  }));
  if (tasks.length === 0 && (flags.keepPositives < 1 || flags.keepNegatives < 1)) {
    throw new BoxwoodError('usage', '--keep-positives and --keep-negatives need --labels');
  }
  const renamed = Object.entries(segdense?.renamed_features ?? {});
  const listed = flags.features ?? segdense?.features ?? [];
  const unchanged = listed.length + renamed.length > 0 ? listed : schema.map(({ name }) => name);
  const names = new Map([...unchanged, ...tasks.map(({ label }) => label)].map((name) => [name, name]));
  for (const [, stored] of renamed) names.delete(stored);
  for (const [name, stored] of renamed) names.set(name, stored);
  const specOf = (stored: string): FeatureSpec => {
    const spec = schema.find(({ name }) => name === stored);
    if (spec) return spec;
    throw new BoxwoodError(
      'missing-field',
      schemaPath ? 'the schema lacks this feature' : 'no record has this feature',
      { path: schemaPath ?? chosen.files[0], field: stored },
    );
  };

  const preprocess = flags.inference ? {} : (settings.preprocess ?? {});
  if (preprocess.rectify_labels)
    context.warn(
      'Labels are rectified before weighting and downsampling, so results differ from a loader that rectifies last',
    );
  const batchSize = flags.batchSize ?? Math.floor((settings.global_batch_size ?? DEFAULT_BATCH_SIZE * world) / world);
  if (batchSize < 1)
    throw new BoxwoodError('bad-value', `it is less than one row for each of ${world} replicas`, {
      path: flags.config,
      field: 'global_batch_size',
    });
  return {
    ...chosen,
    specs: [...new Set(names.values())].map(specOf),
    names,
    mantissaMasks: segdense?.mask_mantissa_features ?? {},
    tasks,
    preprocess,
    sparse: segdense && isRecapLayout([...names.keys()]) ? sparseFeatures(names, specOf, flags.config) : undefined,
    batchSize,
    rowsPerBatch: Math.floor(batchSize * (preprocess.downsample_negatives?.batch_multiplier ?? 1)),
    shuffleBuffer: flags.shuffleBuffer ?? settings.examples_shuffle_buffer_size ?? DEFAULT_SHUFFLE_BUFFER,
    filesPerStream: settings.file_batch_size ?? DEFAULT_FILES_PER_STREAM,
    skipBad,
  };
}

function sparseFeatures(names: Map<string, string>, specOf: (stored: string) => FeatureSpec, path?: string): string[] {
  for (const [embedding, id] of Object.entries(ID_OF_EMBEDDING)) {
    if (names.has(embedding) && names.has(id))
      throw new BoxwoodError('bad-value', `read either ${embedding} or ${id}, not both`, { path });
  }
  const ids: string[] = Object.values(ID_OF_EMBEDDING);
  const isIdList = ([name, stored]: [string, string]): boolean =>
    specOf(stored).dtype === 'int64' && (specOf(stored).length === VARIABLE || ids.includes(name));
  return [...names].filter(isIdList).map(([name]) => name);
}
