// TFRecords, and the files that describe a pipeline.
import { join } from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import { periodFolders } from '../../../core/data/tfrecords/periods.ts';
import { encodeExample } from '../../../core/formats/tfrecord/tf-example.ts';
import { frameExample } from '../../../core/formats/tfrecord/tfrecord.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { expandGlob } from '../../../core/storage/globs.ts';
import { floats, ints, numbered, recordBytes, texts, writeRecords } from '../../support/records.ts';
import { damagedFiles } from '../target.ts';
import { inspect, json, lines, samplesOf, scratchOutput, typed } from './samples.ts';

const record = (id) => ({
  key: texts(`image-${id}`),
  label: ints(id % 2),
  boxes: floats(0.1, 0.1, 0.5, 0.5),
  features: floats(1, 2, 3, id),
});
const scan = (path) => runOperation('records scan', { sources: [path], threads: 1 });

export const recordTargets = {
  tfrecord: damagedFiles(() => {
    const plain = recordBytes(numbered(3, record));
    const contents = { 'a.tfrecord': plain, 'a.tfrecord.gz': gzipSync(plain), 'a.tfrecord.zz': deflateSync(plain) };
    return samplesOf(contents, { reads: [scan, inspect] });
  }),

  'tf-example': damagedFiles((folder) => {
    const features = new Map(Object.entries(record(1)));
    const lists = new Map(Object.entries({ words: [texts('a'), texts('dog')], ticks: [ints(-1, 300)], none: [] }));
    const into = (name) => ({ ...scratchOutput(folder), out: join(folder, name) });
    const reads = [
      scan,
      (path) => runOperation('inspect', { path, key: '0' }),
      ...['tfrecord', 'image-db', 'vectors'].map(
        (to) => (path) =>
          runOperation('records convert', {
            sources: [path],
            to,
            keepAll: true,
            featuresField: 'features',
            threads: 1,
            ...into(to),
          }),
      ),
      (path) => runOperation('records batches', { sources: [path], batchSize: 2, ...into('batches') }),
    ];
    const wrap = (payload) => Buffer.concat([...frameExample(payload), recordBytes([record(2)])]);
    const contents = { example: encodeExample({ features }), sequence: encodeExample({ features, lists }) };
    return samplesOf(contents, { wrap, reads });
  }),

  'record-settings': damagedFiles((folder) => {
    writeRecords(join(folder, 'data/a.tfrecord'), numbered(4, record));
    const schema = [
      { feature_name: 'label', dtype: 'int64_list', length: 1 },
      { feature_name: 'features', dtype: 'float_list', length: 4, default: -1 },
      { feature_name: 'key', dtype: 'bytes_list', length: -1 },
    ];
    const settings = [
      'global_batch_size: 2',
      'examples_shuffle_buffer_size: 3',
      'seg_dense_schema: {schema_path: "schema.json", features: ["features"], mask_mantissa_features: {features: 4}}',
      'tasks:\n  label: {neg_downsampling_rate: 0.5}',
      'preprocess:\n  downcast: {features: {features: "float16"}}',
      '  extract_features: {extract_feature_table: [{name: "first", source_tensor: "features", index: 0}]}',
    ];
    const input = { sources: [join(folder, 'data')], config: join(folder, 'pipeline.yaml'), ...scratchOutput(folder) };
    const contents = { 'schema.json': json({ schema }), 'pipeline.yaml': lines(settings) };
    return samplesOf(contents, { reads: [() => runOperation('records batches', input)] });
  }),

  'record-patterns': damagedFiles((folder) => [
    { name: 'time', content: '2023-03-01T02:00+01', parse: (text) => periodFolders(typed(text), 'hours', 3) },
    {
      name: 'pattern',
      content: '[!a-f]?t*n',
      // One name, so that nothing outside the folder is listed.
      parse: (text) => expandGlob(join(folder, `p${typed(text).replaceAll('/', '')}`)),
    },
  ]),
};
