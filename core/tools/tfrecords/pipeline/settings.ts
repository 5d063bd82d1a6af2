// A pipeline's settings file, in YAML or JSON, with the names that recap pipelines use.
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { at, BoxwoodError } from '../../../base/errors.ts';
import type { FileChoice } from '../../../data/tfrecords/choose-files.ts';
import { MAX_SETTINGS_BYTES, parseSettings, parseYaml } from '../../../formats/json/settings.ts';
import { readUnicodeFile } from '../../../formats/text/text-input.ts';

const count = z.int().min(1);
const rate = z.number().gt(0).max(1).default(1);
const tasks = z.record(
  z.string(),
  z.strictObject({ pos_downsampling_rate: rate, neg_downsampling_rate: rate }).nullable(),
);
const ignored = z.unknown().optional();

const preprocess = z
  .strictObject({
    downsample_negatives: z.strictObject({
      batch_multiplier: z.number().min(1),
      engagements_list: z.array(z.string()).min(1),
      num_engagements: ignored, // It follows from the tasks.
    }),
    truncate_and_slice: z
      .strictObject({
        continuous_feature_truncation: count,
        binary_feature_truncation: count,
        continuous_feature_mask_path: z.string(),
        binary_feature_mask_path: z.string(),
      })
      .partial(),
    downcast: z.strictObject({
      features: z.record(z.string(), z.enum(['bool', 'bfloat16', 'float16', 'float32', 'uint8'])),
    }),
    rectify_labels: z.strictObject({
      label_rectification_window_in_hours: z.number().positive().default(3),
      served_timestamp_field: z.string(),
      impressed_timestamp_field: z.string(),
      label_to_engaged_timestamp_field: z.record(z.string(), z.string()),
    }),
    extract_features: z.strictObject({
      extract_feature_table: z.array(
        z.strictObject({ name: z.string(), source_tensor: z.string(), index: z.int().min(0) }),
      ),
    }),
  })
  .partial()
  .refine((steps) => Object.keys(steps).length > 0, 'it names no preprocessor');

const settingsSchema = z
  .strictObject({
    seg_dense_schema: z.strictObject({
      schema_path: z.string(),
      features: z.array(z.string()).default([]),
      renamed_features: z.record(z.string(), z.string()).default({}),
      mask_mantissa_features: z.record(z.string(), z.int().min(0).max(23)).default({}),
    }),
    tasks,
    evaluation_tasks: z.array(z.string()),
    inputs: z.string(),
    explicit_datetime_inputs: z.strictObject({
      data_root: z.string(),
      end_datetime: z.string(),
      hours: count,
      num_missing_hours_tol: z.int().min(0).default(0),
    }),
    explicit_date_inputs: z.strictObject({
      data_root: z.string(),
      end_date: z.string(),
      days: count,
      num_missing_days_tol: z.int().min(0).default(0),
    }),
    global_batch_size: count,
    num_files_to_keep: count,
    file_batch_size: count,
    examples_shuffle_buffer_size: count,
    ignore_data_errors: z.boolean(),
    preprocess,
    // These do not change what the batches hold.
    cache: ignored,
    repeat_files: ignored,
    sampler: ignored,
    interleave_num_parallel_calls: ignored,
    map_num_parallel_calls: ignored,
    data_service_dispatcher: ignored,
    dataset_service_compression: ignored,
  })
  .partial();

export type Settings = z.output<typeof settingsSchema>;
export type Preprocess = NonNullable<Settings['preprocess']>;

/** Paths in the result are absolute, from the file's own folder. */
export function readSettings(path: string): Settings {
  return at({ path }, () => {
    const settings = parseSettings(settingsSchema, parseYaml(readUnicodeFile(path, MAX_SETTINGS_BYTES)));
    const {
      inputs,
      explicit_datetime_inputs: hourly,
      explicit_date_inputs: daily,
      seg_dense_schema: schema,
    } = settings;
    if ([inputs, hourly, daily].filter(Boolean).length > 1) {
      throw new BoxwoodError('bad-value', 'give only one of inputs, explicit_datetime_inputs and explicit_date_inputs');
    }
    const stray = settings.evaluation_tasks?.find((task) => !Object.hasOwn(settings.tasks ?? {}, task));
    if (stray) throw new BoxwoodError('bad-value', `"${stray}" is not among the tasks`, { field: 'evaluation_tasks' });

    const absolute = (named: string): string => resolve(dirname(path), named);
    if (inputs) settings.inputs = absolute(inputs);
    if (schema) schema.schema_path = absolute(schema.schema_path);
    for (const window of [hourly, daily]) if (window) window.data_root = absolute(window.data_root);
    const slicing = settings.preprocess?.truncate_and_slice;
    for (const key of ['continuous_feature_mask_path', 'binary_feature_mask_path'] as const) {
      if (slicing?.[key]) slicing[key] = absolute(slicing[key]);
    }
    return settings;
  });
}

export function fileChoiceOf({
  inputs,
  explicit_datetime_inputs: hourly,
  explicit_date_inputs: daily,
}: Settings): FileChoice {
  if (hourly)
    return {
      root: hourly.data_root,
      end: hourly.end_datetime,
      hours: hourly.hours,
      missingOk: hourly.num_missing_hours_tol,
    };
  if (daily)
    return { root: daily.data_root, end: daily.end_date, days: daily.days, missingOk: daily.num_missing_days_tol };
  return { sources: inputs ? [inputs] : [] };
}
