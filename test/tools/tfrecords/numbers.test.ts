// Records become vectors with the values and the row numbers that they had.
import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workspace } from '../../data/vectors/workspace.ts';
import { failureOf } from '../../support/errors.ts';
import { python } from '../../support/python.ts';
import { readAll } from '../../support/read-vectors.ts';
import { floats, ints, texts, writeRecords } from '../../support/records.ts';

const VALUES = [-0.75, 1.25, 0.5, 3, -2, 0.125];

test('a serialised tensor gives its values', { timeout: 300_000 }, async (context) => {
  const { at, run } = workspace();
  const tensors = python(context, 'tensorflow')(
    `
    from tf_records import tf
    result = [tf.io.serialize_tensor(tf.constant(args, kind)).numpy().hex() for kind in ("float32", "float64", "float16")]`,
    VALUES,
  );
  for (const tensor of tensors) {
    const sources = [writeRecords(at('t.tfrecord'), [{ embedding: [Buffer.from(tensor, 'hex')] }])];
    await run('records convert', { sources, to: 'vectors', featuresField: 'embedding', out: at('s'), force: true });
    expect((await readAll(at('s'))).rows).toEqual([VALUES]);
  }
});

test('raw bytes of floats need their type, and a feature that is left out is named', async () => {
  const { at, run, refusal } = workspace();
  const record = { id: texts('p0'), embedding: [Buffer.from(floats(...VALUES).buffer)], label: ints(3) };
  const sources = [writeRecords(at('raw.tfrecord'), [record])];
  const input = { sources, to: 'vectors', featuresField: 'embedding', out: at('s') };
  expect((await refusal('records convert', input)).message).toMatch(/look like float32 values.*--bytes-as/);
  expect((await run('records convert', { ...input, bytesAs: 'float32' })).warnings).toContain('not copied: "label"');
  expect(await readAll(at('s'))).toMatchObject({ rows: [VALUES], ids: ['p0'] });
});

test('quantised bytes are one number each, with a warning', async () => {
  const { at, run } = workspace();
  const sources = [writeRecords(at('q.tfrecord'), [{ rgb: [Buffer.from([0, 128, 255])] }])];
  const { warnings } = await run('records convert', { sources, to: 'vectors', featuresField: 'rgb', out: at('s') });
  expect(warnings).toContain('each is read as one number');
  expect((await readAll(at('s'))).rows).toEqual([[0, 128, 255]]);
});

test('a dangling link, a missing file or a bad record never renumbers later rows', async () => {
  const { at, run } = workspace();
  const part = (number) =>
    writeRecords(
      at(`parts/part-${number}`),
      [0, 1].map((row) => ({ x: floats(2 * number + row, 1) })),
    );
  [0, 2].forEach(part);
  const input = { sources: [at('parts')], to: 'vectors', out: at('s'), skipBad: true };
  symlinkSync(at('purged'), at('parts/part-1'));
  for (const source of ['parts', 'parts/part-*'])
    expect((await failureOf(run('records scan', { sources: [at(source)] }))).message).toMatch(/part-1: it is a link/);
  rmSync(at('parts/part-1'));
  expect((await failureOf(run('records convert', input))).message).toContain('it lacks part-1');
  const bytes = readFileSync(part(1));
  bytes[bytes.length - 1] ^= 1;
  writeFileSync(at('parts/part-1'), bytes);
  await run('records convert', input);
  const { rows, ids } = await readAll(at('s'));
  expect([ids.map(Number), rows.map(([first]) => first)]).toEqual(Array(2).fill([0, 1, 2, 4, 5]));
});
