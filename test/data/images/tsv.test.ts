import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { decodeBase64 } from '../../../core/formats/bytes/base64.ts';
import { linesStartingIn } from '../../../core/formats/bytes/lines.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';

const base64 = (values) => Buffer.from(Float32Array.from(values).buffer).toString('base64');
const row = (id, dim = 8) =>
  [id, 640, 480, 2, base64([1, 2, 30, 40, 5, 6, 70, 80]), base64(Array(2 * dim).fill(id))].map(String);
const lines = (rows, separator = '\t', ending = '\n') => rows.map((fields) => fields.join(separator) + ending).join('');

function save(content) {
  const path = join(tempFolder(), 'features');
  writeFileSync(path, content);
  return path;
}

const build = (source, options = {}, context = undefined) =>
  runOperation(
    'images build',
    { sources: [source], out: tempFolder(), numBb: 2, prefix: 'vg', threads: 1, ...options },
    context,
  );

test("base64 equals Node's, and any other character is found wherever it is", async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), (bytes) =>
      decodeBase64(Buffer.from(bytes).toString('base64')).equals(bytes),
    ),
  );
  for (let code = 0; code < 256; code++) {
    if (/[A-Za-z\d+/]/.test(String.fromCharCode(code))) continue;
    const position = code % 120;
    expect(() =>
      decodeBase64(
        Buffer.alloc(128, 'A')
          .fill(code, position, position + 1)
          .toString('latin1'),
      ),
    ).toThrow(`character ${position + 1} is`);
  }
});

test('however a file is cut into stretches, each line is found once', async () => {
  const path = save('');
  const lengths = fc.array(fc.oneof(fc.nat(5), fc.constantFrom(131_071, 131_072, 1_200_000)), {
    minLength: 1,
    maxLength: 6,
  });
  const property = fc.property(lengths, fc.integer({ min: 1, max: 12 }), (sizes, parts) => {
    const text = `${sizes.map((size, index) => String(index).repeat(size)).join('\n')}x`;
    writeFileSync(path, text);
    const [step, found] = [Math.ceil(text.length / parts), []];
    for (let start = 0; start < text.length; start += step) {
      for (const [line] of linesStartingIn(path, start, start + step)) found.push(line.toString());
    }
    return found.join('\n') === text;
  });
  await fc.assert(property, { numRuns: 60 });
});

test('a TSV gives the same DB however it was saved', async () => {
  const rows = [row(1), row(2), row(3)];
  const header = ['image_id', 'image_w', 'image_h', 'num_boxes', 'boxes', 'features'];
  const forms = [
    lines(rows, '\t', '\r\n'),
    lines(rows).trimEnd(),
    `\uFEFF${lines(rows)}`,
    lines([['Features 2014'], [], header, rows[0], ['', '', ''], rows[1], [...rows[2], ''], []]),
    lines(
      rows.map((fields) => fields.map((field) => `"${field}"`)),
      ',',
    ),
    lines(rows.map((fields) => fields.map((field, column) => (column > 3 ? `b'${field}'` : field)))),
    lines(rows.map((fields) => fields.map((field, column) => (column > 3 ? field : `${field}.0`)))),
    gzipSync(lines(rows)),
  ];
  const databaseOf = async (content) => snapshot((await build(save(content))).path)['data.mdb'];
  const expected = await databaseOf(lines(rows));
  for (const form of forms) expect(await databaseOf(form)).toBe(expected);
});

test('lines that end in a bare CR are named as the cause', async () => {
  expect((await failureOf(build(save(lines([row(1), row(2)], '\t', '\r'))))).message).toContain('bare CR');
});

test.each([
  ['a short row', (fields) => fields.slice(0, 4), 'the row has 4 columns, but this layout has 6'],
  ['a stray character', (fields) => fields.with(5, `AAAA!${fields[5].slice(5)}`), 'bad base64: character 5 is "!"'],
  ['a cut-off row', (fields) => fields.with(5, fields[5].slice(0, 41)), 'bad base64: it is cut off'],
  ['a wrong box count', (fields) => fields.with(3, '4'), 'the box count is 4, but the data is for 2'],
  ['features that do not divide', (fields) => fields.with(5, base64([1, 2, 3])), 'do not divide'],
  ['a size of zero', (fields) => fields.with(1, '0'), 'size is 0 × 480'],
  ['a size that is no number', (fields) => fields.with(2, 'tall'), '"tall" is not a whole number'],
])('%s names its line, first or not, and can be skipped', async (_name, spoil, cause) => {
  for (const line of [1, 3]) {
    const source = save(lines([row(1), row(2), row(3)].with(line - 1, spoil(row(line)))));
    const { message } = await failureOf(build(source));
    expect(message).toContain(`${source}, line ${line}, key "${line}"`);
    expect(message).toContain(cause);
    expect(await build(source, { skipBad: true })).toMatchObject({
      count: 2,
      skipped: [{ item: String(line), reason: message }],
    });
  }
});

test.each([false, true])('lines are counted across threads, with progress in bytes (gzipped: %s)', async (zipped) => {
  const rows = Array.from({ length: 80 }, (_, index) => row(index + 1, 20_000));
  const text = lines(rows.with(69, ['70', '640']).with(79, rows[40]));
  const content = zipped ? gzipSync(text, { level: 1 }) : text;
  const [source, updates] = [save(content), []];
  const context = { ...silentContext(), progress: (update) => updates.push(update) };
  const { count, skipped } = await build(source, { skipBad: true, threads: 2 }, context);
  expect([count, ...skipped.map(({ reason }) => reason)]).toEqual([
    78,
    expect.stringContaining('line 70,'),
    expect.stringMatching(/line 80,.* line 41 of /),
  ]);
  expect(updates.length).toBeGreaterThan(1);
  expect(updates.at(-1)).toMatchObject({ unit: 'bytes', done: content.length, total: content.length });
});

test.each([
  ['gbk', 'gbk'],
  ['utf-16', undefined],
  ['utf-16be', 'utf-16be'],
])('names in a TSV saved as %s become keys', async (savedAs, encoding) => {
  const bytes = iconv.encode(lines([row(1).with(0, '小船'), row(2).with(0, '猫')]), savedAs);
  for (const content of [bytes, gzipSync(bytes)]) {
    const built = await build(save(content), { prefix: undefined, encoding });
    using db = new ImageDb(built.path);
    expect(db.keys()).toEqual(['小船.npz', '猫.npz']);
  }
});
