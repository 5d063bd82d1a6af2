import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { encodeNpy } from '../../../core/formats/arrays/npy.ts';
import { decodeNpz } from '../../../core/formats/arrays/npz.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { floats, ints, numbered, texts, writeRecords } from '../../support/records.ts';

async function batched(input, context = undefined) {
  const result = await runOperation(
    'records batches',
    { out: join(tempFolder(), 'out'), threads: 1, ...input },
    context,
  );
  const names = readdirSync(result.folder).filter((name) => name.endsWith('.npz'));
  const arrays = names.sort().map((name) => decodeNpz(memorySource(readFileSync(join(result.folder, name)))));
  return { ...result, column: (name) => arrays.flatMap((batch) => toNumbers(batch.get(name))) };
}

function dataset(files, each, make = (i) => ({ id: ints(i), label: ints(Number(i % 10 === 0)) })) {
  const folder = tempFolder();
  for (let file = 0; file < files; file++)
    writeRecords(join(folder, `part-${file}.gz`), numbered(each, make, file * each));
  return [folder];
}

/** A settings file beside its data and schema, which lists every feature of the first record. */
function configured(records, settings, segdense = {}) {
  const folder = tempFolder();
  writeRecords(join(folder, 'data.gz'), records);
  const dtypeOf = (values) => (values instanceof Float32Array ? 'float_list' : 'int64_list');
  const schema = Object.entries(records[0]).map(([name, values]) => ({
    feature_name: name,
    dtype: dtypeOf(values),
    length: name === 'history' ? -1 : values.length,
  }));
  writeFileSync(join(folder, 'schema.json'), JSON.stringify({ schema }));
  writeFileSync(join(folder, 'mask.npy'), encodeNpy(ndarray('int64', [4], ints(1, 0, 1, 0))));
  const config = join(folder, 'pipeline.yaml');
  const all = { inputs: '*.gz', seg_dense_schema: { schema_path: 'schema.json', ...segdense }, ...settings };
  writeFileSync(
    config,
    Object.entries(all)
      .map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`)
      .join(''),
  );
  return { config, shuffleBuffer: 0 };
}
const ascending = (values) => values.toSorted((a, b) => a - b);

test('a seed fixes the order, each pass has another, and a short last batch is reported', async () => {
  const input = { sources: dataset(6, 35), batchSize: 20, shuffleBuffer: 16 };
  const [first, again, other] = await Promise.all(
    [{}, { threads: 2 }, { seed: 1 }].map((more) => batched({ ...input, ...more })),
  );
  expect(first).toMatchObject({ batches: 10, count: 200, recordsRead: 210, remainder: 10 });
  expect(again.column('id')).toEqual(first.column('id'));
  expect(other.column('id')).not.toEqual(first.column('id'));
  const ids = (await batched({ ...input, passes: 2, keepRemainder: true })).column('id');
  expect([ascending(ids.slice(0, 210)), ascending(ids.slice(210))]).toEqual(Array(2).fill(numbered(210, (i) => i)));
  expect(ids.slice(210)).not.toEqual(ids.slice(0, 210));
});

test.each(['records', 'files'])('ranks that share out %s see each record exactly once', async (shard) => {
  const input = { sources: dataset(6, 31), batchSize: 8, keepRemainder: true, world: 3, shard, out: tempFolder() };
  const ranks = [];
  for (const rank of [0, 1, 2]) ranks.push((await batched({ ...input, rank })).column('id'));
  expect(ranks.map((ids) => ids.length)).toEqual([62, 62, 62]);
  expect(ascending(ranks.flat())).toEqual(numbered(186, (i) => i));
});

test('weighted totals after random downsampling match the originals within sampling error', async () => {
  const input = {
    sources: dataset(2, 10_000),
    labels: ['label'],
    keepPositives: 0.5,
    keepNegatives: 0.1,
    keepRemainder: true,
  };
  const result = await batched(input);
  const [labels, weights] = [result.column('labels'), result.column('weights')];
  const total = (label) => weights.reduce((sum, weight, row) => sum + (labels[row] === label ? weight : 0), 0);
  const deviation = (count, share) => Math.sqrt((count * (1 - share)) / share);
  expect(labels.length).toBeLessThan(3100);
  expect(Math.abs(total(1) - 2000)).toBeLessThan(3 * deviation(2000, 0.5));
  expect(Math.abs(total(0) - 18_000)).toBeLessThan(3 * deviation(18_000, 0.1));
  expect(result.labelsBefore).toMatchObject([{ positives: 2000, negatives: 18_000 }]);
  expect(result.labelsAfter).toMatchObject([{ weightedPositives: total(1), weightedNegatives: total(0) }]);
});

const eight = [0, 0, 1, 0, 0, 0, 0, 1].map((label, id) => ({ id: ints(id), label: ints(label) }));
const halving = { downsample_negatives: { batch_multiplier: 2, engagements_list: ['label'] } };

test('downsample_negatives keeps the positives and the first negatives, whose weights make up the rest', async () => {
  const result = await batched(
    configured(eight, { tasks: { label: null }, global_batch_size: 4, preprocess: halving }),
  );
  expect([result.column('id'), result.column('weights')]).toEqual([
    [2, 7, 0, 1],
    [1, 1, 3, 3],
  ]);
});

test('a batch that positives fill is counted in a warning', async () => {
  const warnings = [];
  const preprocess = { downsample_negatives: { batch_multiplier: 4, engagements_list: ['label'] } };
  await batched(configured(eight, { tasks: { label: null }, global_batch_size: 2, preprocess }), {
    ...silentContext(),
    warn: (text) => warnings.push(text),
  });
  expect(warnings).toEqual([expect.stringContaining('filled 1 of 1 batch')]);
});

test('declared rates weigh labels after they are rectified, and the batch size is per replica', async () => {
  const hour = 3600_000;
  const times = [
    [0, hour],
    [0, 3 * hour],
    [3 * hour, hour],
    [0, hour],
  ];
  const records = times.map(([impressed, engaged], row) => ({
    label: ints(Number(row < 3)),
    served: ints(0),
    impressed: ints(impressed),
    engaged: ints(engaged),
  }));
  const rectify_labels = {
    served_timestamp_field: 'served',
    impressed_timestamp_field: 'impressed',
    label_to_engaged_timestamp_field: { label: 'engaged' },
  };
  const tasks = { label: { pos_downsampling_rate: 0.5, neg_downsampling_rate: 0.01 } };
  const input = configured(records, { tasks, global_batch_size: 4, preprocess: { rectify_labels } });
  const result = await batched(input);
  expect([result.column('labels'), result.column('weights')]).toEqual([
    [1, 0, 0, 0],
    [2, 100, 100, 100],
  ]);
  expect(await batched({ ...input, rank: 0, world: 2 })).toMatchObject({ batchSize: 2, batches: 1 });
  expect((await batched({ ...input, inference: true })).features).not.toHaveProperty('labels');
});

test("a recap batch opens in NumPy with each preprocessor's result", async (context) => {
  const records = numbered(2, (i) => ({
    cont: floats(1 + 2 ** -8, 9, 1 + 3 * 2 ** -8 + i, 9, 9),
    binary: ints(0, 5 * i, 1),
    discrete: ints(i, 200),
    user_embedding: floats(1 + 2 ** -23, 1.5),
    history: ints(...[7, 8].slice(0, 2 - 2 * i)),
    meta__author_id: ints(2n ** 60n + BigInt(i)),
    unread: ints(1),
    like: ints(i),
    reply: ints(0),
  }));
  const preprocess = {
    truncate_and_slice: {
      continuous_feature_truncation: 4,
      continuous_feature_mask_path: 'mask.npy',
      binary_feature_truncation: 2,
    },
    downcast: { features: { continuous: 'bfloat16', binary: 'bool', discrete: 'uint8' } },
    extract_features: { extract_feature_table: [{ name: 'second', source_tensor: 'continuous', index: 1 }] },
  };
  const features = ['binary', 'discrete', 'user_embedding', 'history', 'meta__author_id'];
  const segdense = {
    features,
    renamed_features: { continuous: 'cont' },
    mask_mantissa_features: { user_embedding: 4 },
  };
  const result = await batched(
    configured(records, { tasks: { reply: null, like: {} }, global_batch_size: 2, preprocess }, segdense),
  );
  expect(result.sparseFeatures).toEqual(['history', 'meta__author_id']);
  const code =
    'import numpy as np; result = {k: f"{v.dtype} {v.tolist()}" for k, v in np.load(args + "/batch-000000.npz").items()}';
  expect(python(context)(code, result.folder)).toEqual({
    continuous_features: 'float32 [[1.0, 1.015625], [1.0, 2.015625]]',
    binary_features: 'bool [[False, False], [False, True]]',
    discrete_features: 'uint8 [[0, 200], [1, 200]]',
    second: 'float32 [1.015625, 2.015625]',
    user_embedding: 'float32 [[1.0, 1.5], [1.0, 1.5]]',
    user_eng_embedding: 'float32 []',
    author_embedding: 'float32 []',
    'sparse_features.values': 'int64 [7, 8, 1152921504606846976, 1152921504606846977]',
    'sparse_features.lengths': 'int64 [[2, 0], [1, 1]]',
    labels: 'int64 [[0, 0], [0, 1]]',
    weights: 'float32 [[1.0, 1.0], [1.0, 1.0]]',
  });
});

test('absent features get their defaults, and bytes and lists come flat with their sizes', async () => {
  const folder = tempFolder();
  const source = writeRecords(join(folder, 'a'), [
    { x: floats(1, 2), n: ints(4), tags: texts('ab', 'c') },
    { x: null },
  ]);
  const schema = [
    { feature_name: 'x', dtype: 'float_list', length: 2, default: -1 },
    { feature_name: 'n', dtype: 'int64_list', length: 1 },
    { feature_name: 'tags', dtype: 'bytes_list', length: -1 },
  ];
  writeFileSync(join(folder, 'schema.json'), JSON.stringify({ schema }));
  const { column } = await batched({
    sources: [source],
    schema: join(folder, 'schema.json'),
    batchSize: 2,
    shuffleBuffer: 0,
  });
  expect(['x', 'n', 'tags', 'tags.sizes', 'tags.lengths'].map(column)).toEqual([
    [1, 2, -1, -1],
    [4, 0],
    [97, 98, 99],
    [2, 1],
    [2, 0],
  ]);
});

test.each([
  [{ tasks: { label: { neg_downsampling_rate: 0 } } }, 'field "tasks.label.neg_downsampling_rate"'],
  [{ batchsize: 3 }, 'Unrecognized key: "batchsize"'],
  [{ preprocess: {} }, 'it names no preprocessor'],
  [{ tasks: { clicked: null } }, 'field "clicked": the schema lacks this feature'],
  [
    {
      global_batch_size: 2,
      preprocess: { extract_features: { extract_feature_table: [{ name: 'a', source_tensor: 'id', index: 1 }] } },
    },
    'column 1 is asked for, but there are 1',
  ],
  [{ global_batch_size: 9 }, 'a batch takes 9 records, and there are only 8'],
])('bad settings are named, and leave no output (%#)', async (settings, cause) => {
  const folder = tempFolder();
  expect((await failureOf(batched({ ...configured(eight, settings), out: join(folder, 'out') }))).message).toContain(
    cause,
  );
  expect(readdirSync(folder)).toEqual([]);
});
