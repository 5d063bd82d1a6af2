import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BadItems } from '../../../core/base/bad-items.ts';
import { Random } from '../../../core/base/random.ts';
import { exampleToJson } from '../../../core/formats/tfrecord/examples.ts';
import { encodeExample } from '../../../core/formats/tfrecord/tf-example.ts';
import { frameExample } from '../../../core/formats/tfrecord/tfrecord.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { lineOf, readExamples } from '../../support/read-all.ts';
import { floats, ints, numbered, recordBytes, texts, writeRecords } from '../../support/records.ts';

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const scan = (sources, options) => runOperation('records scan', { sources: [sources].flat(), threads: 1, ...options });

function saved(bytes) {
  const path = join(tempFolder(), 'data');
  writeFileSync(path, bytes);
  return path;
}
const savedPayloads = (...payloads) => saved(Buffer.concat(payloads.flatMap(frameExample)));

test('every real record has the values that TensorFlow gives', async (context) => {
  const names = [
    'mnist.tfrecord',
    'penguin/data_tfrecord-00000-of-00001.gz',
    ...[0, 1].map((n) => `taxi/data_tfrecord-0000${n}-of-00002.gz`),
  ];
  const paths = names.map((name) => realData(context, 'tfrecord-tfx', name));
  const code = 'import tf_records; result = [tf_records.digest(p, "GZIP" if p.endswith(".gz") else "") for p in args]';
  const expected = python(context, 'tensorflow')(code, paths);
  expect(expected.map(([count]) => count)).toEqual([1000, 234, 9988, 5012]);
  for (const [index, path] of paths.entries()) {
    const lines = (await readExamples(path)).map(lineOf);
    expect([lines.length, createHash('sha256').update(lines.join('\n')).digest('hex')]).toEqual(expected[index]);
  }
  const { features } = await scan(realData(context, 'tfrecord-tfx/taxi'), { threads: 2 });
  expect([features.company.missing, features.pickup_census_tract.dtype]).toEqual([5140, 'none']);
});

test('TensorFlow reads the examples that we write, and we read them as it writes them again', async (context) => {
  const values = fc.oneof(
    fc.constant(null),
    fc.bigInt64Array(),
    fc.float32Array({ noNaN: true }),
    fc.array(
      fc.uint8Array({ maxLength: 200, size: 'max' }).map((bytes) => Buffer.from(bytes)),
      { maxLength: 3 },
    ),
  );
  const named = (value) =>
    fc.array(fc.tuple(fc.constantFrom('a', 'b/c', 'größe', '__proto__', ''), value)).map((pairs) => new Map(pairs));
  const examples = await fc.sample(
    fc.record({ features: named(values), lists: named(fc.array(values, { maxLength: 3 })) }),
  );
  const ours = savedPayloads(...examples.map(encodeExample));
  const theirs = python(context, 'tensorflow')(
    `
    from tf_records import *
    for compression in ("GZIP", "ZLIB"):
        with tf.io.TFRecordWriter(args + compression, compression) as writer:
            for raw in tf.data.TFRecordDataset(args).as_numpy_iterator():
                writer.write(tf.train.SequenceExample.FromString(raw).SerializeToString())
    result = list(lines(args))
    `,
    ours,
  );
  expect(theirs).toEqual(examples.map(lineOf));
  for (const suffix of ['', 'GZIP', 'ZLIB']) expect((await readExamples(ours + suffix)).map(lineOf)).toEqual(theirs);
});

test('known bytes: a framed record, an Example and a SequenceExample', async () => {
  expect(Buffer.concat(frameExample(Buffer.from('abc')))).toEqual(
    hex('03 00 00 00 00 00 00 00 b0 99 49 0e 61 62 63 6e 57 f1 21'),
  );
  const example = hex('0a 18 0a 16 0a 01 61 12 11 1a 0f 0a 0d 01 ac 02 ff ff ff ff ff ff ff ff ff 01');
  expect(encodeExample({ features: new Map([['a', ints(1, 300, -1)]]) })).toEqual(example);
  const sequence = hex('0a0c0a0a0a016e12051a030a0102 121b0a190a01781214 0a0812060a040000803f 0a0812060a0400000040');
  expect((await readExamples(savedPayloads(example, sequence))).map(exampleToJson)).toEqual([
    { a: [1, 300, -1] },
    { n: [2], 'x[]': [[1], [2]] },
  ]);
});

test('packed and unpacked numbers join, unknown fields are passed over, and the last of a name counts', async () => {
  const mixed = hex('0a0f 0a0d 0a0161 1208 1a06 0805 0a020607 2801');
  const twice = Buffer.concat(
    [ints(1, 2), floats(3)].map((values) => encodeExample({ features: new Map([['a', values]]) })),
  );
  expect((await readExamples(savedPayloads(mixed, twice, Buffer.alloc(0)))).map(exampleToJson)).toEqual([
    { a: [5, 6, 7] },
    { a: [3] },
    {},
  ]);
});

test('the plain checksum agrees with the SIMD one', () => {
  const path = writeRecords(
    join(tempFolder(), 'a'),
    numbered(20, (i) => ({ x: texts('x'.repeat(i)) })),
  );
  expect(boxwoodJson(['records', 'scan', path], { env: { BOXWOOD_SIMD: 'plain' } }).count).toBe(20);
});

test('records larger than a read, joined gzip members, and a length that looks like gzip all work', async () => {
  const random = new Random(1);
  const noise = (length) => [Buffer.from(Uint8Array.from({ length }, () => random.below(256)))];
  const big = recordBytes([{ x: noise(3 << 20) }, { x: noise(5) }]);
  expect((await scan(saved(Buffer.concat([gzipSync(big), gzipSync(big)])))).features.x).toMatchObject({
    present: 4,
    max: 3 << 20,
  });
  const lookalike = recordBytes([{ x: noise(0x8b1f - 23) }]);
  expect(lookalike.subarray(0, 2)).toEqual(hex('1f8b'));
  expect((await scan([saved(lookalike), saved(Buffer.alloc(0))])).counts.sort()).toEqual([0, 1]);
});

describe('damage', () => {
  const good = recordBytes(numbered(10, (i) => ({ id: ints(i) })));
  const size = good.length / 10;
  const flipped = (at) => Buffer.from(good).fill(good[at] ^ 1, at, at + 1);
  const withPayload = (payload) =>
    Buffer.concat([good.subarray(0, size * 3), ...frameExample(payload), good.subarray(size * 3)]);

  test.each([
    ['a wrong payload checksum', flipped(size * 3 + 15), 3, 'fails its checksum', 9],
    ['a wrong length checksum', flipped(size * 3), 3, 'length fails its checksum', 3],
    ['a cut payload', good.subarray(0, -6), 9, 'truncated', 9],
    ['a cut header', good.subarray(0, size * 9 + 5), 9, 'truncated', 9],
    ['a missing gzip trailer', gzipSync(good).subarray(0, -8), 10, 'the gzip stream does not end', 10],
    ['a missing zlib trailer', deflateSync(good).subarray(0, -2), 10, 'the zlib stream does not end', 10],
    [
      'a payload that is no Example',
      withPayload(hex('0a0d0a0b0a02696412051a030a0163 0a7f')),
      3,
      'runs past the end',
      10,
    ],
  ])('%s names the file, record and offset, and can be skipped', async (_name, bytes, row, cause, kept) => {
    const path = saved(bytes);
    expect(await failureOf(scan(path))).toMatchObject({
      place: { path, row, offset: row * size },
      reason: expect.stringContaining(cause),
    });
    const { count, features, skipped } = await scan(path, { skipBad: true });
    expect([count, features.id.present, skipped.length]).toEqual([kept, kept, 1]);
  });

  test('no payload crashes the parser', async () => {
    const valid = encodeExample({
      features: new Map(Object.entries({ a: ints(1, -5), b: floats(1), c: texts('xy') })),
      lists: new Map([['d', [ints(1), null]]]),
    });
    const edits = await fc.sample(
      fc.array(fc.tuple(fc.nat(valid.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 }),
      { numRuns: 3000 },
    );
    const payloads = edits.map((changes) =>
      changes.reduce((bytes, [at, byte]) => bytes.fill(byte, at, at + 1), Buffer.from(valid)),
    );
    const bad = new BadItems(true);
    const examples = await readExamples(savedPayloads(...payloads), bad);
    expect(examples.length + bad.skipped.length).toBe(3000);
    expect(Math.min(examples.length, bad.skipped.length)).toBeGreaterThan(300);
  });
});

describe('scan', () => {
  const record = (i) => ({
    label: ints(i % 4 === 0 ? 1 : 0),
    id: ints(2n ** 60n + BigInt(i)),
    vector: floats(i, i === 7 ? NaN : -i),
    tags: texts(...['a', 'b', 'c'].slice(0, i % 3)),
    ...(i % 2 ? { city: texts('Zürich') } : { city: null }),
  });

  test('statistics are the same over several files and threads, and the saved schema holds', async () => {
    const folder = tempFolder();
    for (const part of [0, 1, 2]) writeRecords(join(folder, `data/part-${part}.gz`), numbered(20, record, part * 20));
    const saveSchema = join(folder, 'schema.json');
    const { count, features } = await scan(join(folder, 'data'), { threads: 2, saveSchema });
    expect(count).toBe(60);
    expect(features.label).toMatchObject({
      dtype: 'int64',
      length: 1,
      mean: 0.25,
      std: expect.closeTo(Math.sqrt(3 / 16)),
      distinct: [
        ['0', 45],
        ['1', 15],
      ],
    });
    expect(features.id).toMatchObject({ min: String(2n ** 60n), max: String(2n ** 60n + 59n), distinct: undefined });
    expect(features.vector).toMatchObject({
      dtype: 'float32',
      length: 2,
      nonFinite: 1,
      min: -59,
      max: 59,
      mean: expect.closeTo(7 / 119),
    });
    expect(features.tags).toMatchObject({ dtype: 'bytes', length: -1, minLength: 0, maxLength: 2, values: 60 });
    expect(features.city).toMatchObject({ length: 1, missing: 30, distinct: [['Zürich', 30]] });
    expect(JSON.parse(readFileSync(saveSchema, 'utf8')).schema).toContainEqual({
      feature_name: 'vector',
      dtype: 'float_list',
      length: 2,
    });
    expect((await scan(join(folder, 'data'), { schema: saveSchema })).features).toEqual(features);
  });

  test.each([
    [floats(1, 2, 3), 'it has 3 values, but the schema says 2'],
    [floats(), 'it has 0 values, but the schema says 2'],
    [ints(1, 2), 'it holds int64, but the schema says float32'],
  ])('a feature that breaks the schema is named (%#)', async (vector, reason) => {
    const path = writeRecords(join(tempFolder(), 'a'), [record(0), { vector }, {}]);
    const schema = saved(JSON.stringify({ schema: [{ feature_name: 'vector', dtype: 'float_list', length: 2 }] }));
    expect(await failureOf(scan(path, { schema }))).toMatchObject({ reason, place: { path, row: 1, field: 'vector' } });
    expect(await scan(path, { schema, skipBad: true })).toMatchObject({
      count: 2,
      features: { vector: { present: 1 } },
      skipped: [{ code: 'shape-mismatch' }],
    });
  });

  test('inspect describes a folder of dated folders, and shows a record by its number', async () => {
    const folder = tempFolder();
    for (const hour of [0, 1]) writeRecords(join(folder, `2023/03/01/0${hour}/part.gz`), numbered(5, record, hour * 5));
    const inspected = await runOperation('inspect', { path: folder, key: '7' });
    expect(inspected).toMatchObject({
      kind: 'records',
      count: 10,
      record: { vector: [7, 'NaN'], city: ['Zürich'], id: [String(2n ** 60n + 7n)] },
    });
  });
});
