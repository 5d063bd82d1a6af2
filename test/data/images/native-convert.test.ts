import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { convertImages } from '../../../core/data/images/convert.ts';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { NativeConverter } from '../../../core/data/images/native-convert.ts';
import { filesItem } from '../../../core/data/images/sources/image-files.ts';
import { tsvFormat } from '../../../core/data/images/sources/tsv.ts';
import { DEFAULT_RULE } from '../../../core/data/images/variants.ts';
import { encodeZip } from '../../../core/formats/archives/zip.ts';
import { toFloat16 } from '../../../core/formats/arrays/array-values.ts';
import { encodeNpy } from '../../../core/formats/arrays/npy.ts';
import { encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { kernels } from '../../../core/native/kernels.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { featureArrays, floats, writeFeatureFolder, writeNpz } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { need, realData } from '../../support/prerequisites.ts';

beforeEach((context) => need(context, kernels().libdeflate, 'the native converter needs libdeflate, from conda'));

const USUAL = { variant: { rule: DEFAULT_RULE, compressed: false }, keepOrder: false, naming: {}, alreadyCut: [] };

/** Whether the native converter took the files. Where it did, it must agree with the general one to the byte. */
function takesAndAgrees(paths, settings = USUAL) {
  return takesItemAndAgrees(
    filesItem(
      paths.map((path) => ({ format: 'npz', path })),
      1,
    ),
    settings,
  );
}

async function takesItemAndAgrees(item, settings = USUAL) {
  const converter = new NativeConverter(settings, 1);
  const native = await converter.run(item).finally(() => converter.close());
  if (!native) return false;
  const general = await (await convertImages.prepare(settings))(item);
  const plain = ({ outcomes }) =>
    outcomes.map(({ value, error, ...rest }) => ({
      ...rest,
      error: error && { ...error, stack: undefined },
      ...value,
      bytes: value && Buffer.from(value.bytes).toString('base64'),
    }));
  expect([native.lines, native.continues, plain(native)]).toEqual([general.lines, general.continues, plain(general)]);
  return true;
}

const rules = fc.oneof(
  fc.constant({ mode: 'all' }),
  fc.record({ mode: fc.constant('fixed'), numBb: fc.integer({ min: 1, max: 150 }) }),
  fc.record({
    mode: fc.constant('threshold'),
    confTh: fc.constantFrom(0, 0.2, 0.3, 0.99),
    minBb: fc.constantFrom(0, 1, 10),
    maxBb: fc.constantFrom(10, 100, 2 ** 40),
  }),
);
const anySettings = fc
  .record({
    rule: rules,
    compressed: fc.boolean(),
    keepOrder: fc.boolean(),
    prefix: fc.constantFrom(undefined, 'coco_val2014'),
  })
  .map(({ rule, compressed, keepOrder, prefix }) => ({
    ...USUAL,
    variant: { rule, compressed },
    keepOrder,
    naming: { prefix },
  }));

const anyImage = fc.record({
  rows: fc.constantFrom(1, 2, 13, 127, 128, 300),
  dim: fc.constantFrom(1, 7, 128, 300),
  halves: fc.subarray(['features', 'norm_bb', 'conf']),
  // Ties, and values that are equal to a threshold only once they are rounded.
  confidences: fc.array(fc.constantFrom(0, 0.1, 0.19996, 0.2, 0.20001, 0.3, 0.30004, 0.9), {
    minLength: 1,
    size: 'medium',
  }),
  corner: fc.constantFrom(0.5, -0.02, -0.03, 1.02, 1.03),
  confHasColumn: fc.boolean(),
  order: fc.shuffledSubarray(['features', 'norm_bb', 'conf', 'labels', 'scores'], { minLength: 5 }),
  deflated: fc.boolean(),
});

function npzOf({ rows, dim, halves, confidences, corner, confHasColumn, order, deflated }) {
  const values = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const arrays = {
    features: floats(
      [rows, dim],
      values(rows * dim, (index) => Math.max(0, 9 * Math.sin(index * index))),
    ),
    norm_bb: floats(
      [rows, 6],
      values(rows * 6, (index) => (index === 6 ? corner : (index % 7) / 7)),
    ),
    conf: floats(
      confHasColumn ? [rows, 1] : [rows],
      values(rows, (row) => confidences[row] ?? 0),
    ),
    labels: { dtype: 'int64', shape: [rows], bytes: Buffer.from(BigInt64Array.from(values(rows, BigInt)).buffer) },
    scores: { dtype: 'float64', shape: [rows], bytes: Buffer.from(Float64Array.from(values(rows, Math.sqrt)).buffer) },
  };
  return encodeNpz(
    order.map((name) => [name, halves.includes(name) ? toFloat16(arrays[name]) : arrays[name]]),
    deflated,
  );
}

test('ordinary files are taken, and give the records of the general converter', async () => {
  const path = join(tempFolder(), 'image_7.npz');
  const property = fc.asyncProperty(anyImage, anySettings, async (image, settings) => {
    writeFileSync(path, npzOf(image));
    expect(await takesAndAgrees([path, path], settings)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('real files are taken too', async (context) => {
  const folder = realData(context, 'reference-imgdb/npz/coco_train2014');
  expect(await takesAndAgrees(readdirSync(folder).map((name) => join(folder, name)))).toBe(true);
});

test('a file with any one byte changed is declined, or read as the general converter reads it', async () => {
  const folder = tempFolder();
  const members = Object.entries(featureArrays({ rows: 2, dim: 2 })).map(([name, array]) => [
    `${name}.npy`,
    encodeNpy(array),
  ]);
  const changes = (bytes) =>
    Array.from(bytes, (byte, at) => Buffer.from(bytes).fill(at % 2 ? byte ^ 1 : 0xff, at, at + 1));
  // Changing a member before it is zipped gets past the checksum.
  const files = [
    ...changes(encodeZip(members, false)),
    ...members.flatMap(([name, npy], index) =>
      changes(npy).map((changed) => encodeZip(members.with(index, [name, changed]), false)),
    ),
  ];
  const verdicts = new Set();
  for (const [index, file] of files.entries()) {
    const path = join(folder, `${index}.npz`);
    writeFileSync(path, file);
    verdicts.add(await takesAndAgrees([path]));
  }
  expect(verdicts).toEqual(new Set([false, true]));
});

test.for([NaN, Infinity, 70_000])('%s in a box that is cut off is declined', async (value) => {
  const path = join(tempFolder(), 'image.npz');
  const arrays = featureArrays({ rows: 20, dim: 16, confident: 12 });
  writeNpz(path, { ...arrays, features: floats([20, 16], Array(320).fill(1).with(319, value)) });
  expect(await takesAndAgrees([path])).toBe(false);
});

test('records larger than the first room get more', async () => {
  const path = join(tempFolder(), 'image.npz');
  writeNpz(path, featureArrays({ rows: 100, dim: 4096, confident: 100 }));
  expect(await takesAndAgrees(Array(6).fill(path))).toBe(true);
});

test('a build that is partly declined keeps its order, on any number of threads', async () => {
  const source = join(tempFolder(), 'npz');
  writeFeatureFolder(source, { count: 150 });
  const names = readdirSync(source).sort();
  for (const name of [names[0], names[70]]) {
    // A zip comment makes the file unusual, and changes nothing in it.
    const zip = readFileSync(join(source, name));
    writeFileSync(join(source, name), Buffer.concat([zip.subarray(0, -2), Buffer.from('\x02\x00hi')]));
    expect(await takesAndAgrees([join(source, name)])).toBe(false);
  }
  const built = [];
  for (const threads of [1, 3]) {
    const { path } = await runOperation('images build', { sources: [source], out: tempFolder(), threads });
    const db = new ImageDb(path);
    expect(db.keys()).toEqual(names);
    db.close();
    built.push(readFileSync(join(path, 'data.mdb')));
  }
  expect(built[0].equals(built[1])).toBe(true);
});

function tsvRow({ rows, dim, confidences }, name, hasLabels, asRepr) {
  const text = (Type, count, make) => {
    const encoded = Buffer.from(Type.from({ length: count }, (_, index) => make(index)).buffer).toString('base64');
    return asRepr ? `b'${encoded}'` : encoded;
  };
  const [ids, scores] = [
    (step) => text(BigInt64Array, rows, (row) => BigInt(row * step)),
    (make) => text(Float32Array, rows, make),
  ];
  const labels = hasLabels ? [ids(2), scores((row) => confidences[row] ?? 0), ids(3), scores(Math.sin)] : [];
  const boxes = text(Float32Array, rows * 4, (index) => 250 * Math.sin(index) ** 2 + (index & 2) * 125);
  return [name, 641, 479, ...labels, rows, boxes, text(Float32Array, rows * dim, Math.cos)].join('\t');
}

test('any stretch of an ordinary TSV is taken, and gives the records of the general converter', async () => {
  const path = join(tempFolder(), 'features.tsv');
  const names = fc.constantFrom('7', '7.0', 'COCO_val2014_000000000009', 'dev-1-2-img0', 'a/b.jpg');
  const file = fc.record({
    images: fc.array(fc.tuple(anyImage, names), { minLength: 1, maxLength: 4 }),
    hasLabels: fc.boolean(),
    asRepr: fc.boolean(),
    ending: fc.constantFrom('\n', '\r\n'),
    isEnded: fc.boolean(),
  });
  const property = fc.asyncProperty(file, anySettings, fc.nat(), async (made, settings, somewhere) => {
    fc.pre(made.hasLabels || settings.variant.rule.mode !== 'threshold');
    const rows = made.images.map(([image, name]) => tsvRow(image, name, made.hasLabels, made.asRepr) + made.ending);
    const content = made.isEnded ? rows.join('') : rows.join('').trimEnd();
    writeFileSync(path, content);
    const item = { ...(await tsvFormat.items({ format: 'tsv', path }, {}).next()).value };
    const cut = somewhere % 2 ? somewhere % content.length : rows[0].length - 1 + (somewhere % 3);
    for (const stretch of [
      { start: 0, end: cut },
      { start: cut, end: content.length },
    ]) {
      expect(await takesItemAndAgrees({ ...item, content: stretch }, settings)).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test('a row with any one byte changed is declined, or read as the general converter reads it', async () => {
  const folder = tempFolder();
  const row = Buffer.from(`${tsvRow({ rows: 2, dim: 20, confidences: [0.1, 0.5] }, 'COCO_1', true, false)}\n`);
  writeFileSync(join(folder, 'good.tsv'), row);
  const item = (await tsvFormat.items({ format: 'tsv', path: join(folder, 'good.tsv') }, {}).next()).value;
  const verdicts = new Set();
  for (let at = 0; at < row.length; at++) {
    for (const byte of at < 70 ? Buffer.from('0/ "=\t\n\xe9', 'latin1') : [Buffer.from('/=\t\xc1', 'latin1')[at % 4]]) {
      const path = join(folder, `${at}-${byte}.tsv`);
      writeFileSync(path, Buffer.from(row).fill(byte, at, at + 1));
      verdicts.add(await takesItemAndAgrees({ ...item, path }));
    }
  }
  expect(verdicts).toEqual(new Set([false, true]));
});
