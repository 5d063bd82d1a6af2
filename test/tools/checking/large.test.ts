// What lets `check`, `diff` and `export` take tens of millions of records, tried with small limits.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RowMap } from '../../../core/base/columns.ts';
import { silentContext } from '../../../core/base/context.ts';
import { listedKeyPieces } from '../../../core/data/images/image-listing.ts';
import { readStoredPlan } from '../../../core/data/plans/plan-file.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';
import { keyAt } from '../../../core/formats/text/key-table.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { Findings, KEYS_KEPT } from '../../../core/tools/checking/problems.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { makeTextDb } from '../../support/texts.ts';

const context = silentContext();

test('a RowMap is a Map, across pages and widths', async () => {
  const [rows, map, seen] = [new RowMap(), new Map(), []];
  for (let turn = 0; turn < 5000; turn++) {
    const [row, value] = [((turn * 7919) % 3001) * 37, turn < 2000 ? turn % 255 : (turn - 2000) ** 2 * 400];
    rows.set(row, value);
    map.set(row, value);
  }
  await rows.each(context, (row, value) => seen.push([row, value]));
  expect(seen).toEqual([...map]);
  expect([...rows.rows.toArray()]).toEqual([...map.keys()]);
  expect([rows.get(1), rows.has(-1), rows.has(2 ** 25)]).toEqual([undefined, false, false]);
});

test('__keys__ reads the same wherever it is cut', async () => {
  const read = async (text, size) => {
    const pieces = await Array.fromAsync(listedKeyPieces(memorySource(Buffer.from(text)), 'db', context, size));
    return pieces.flatMap((piece) => Array.from(piece.ends, (_, index) => keyAt(piece, index)));
  };
  const keys = [',', 'a', '", "', 'b\\', ', ', '', 'é猫', ',x', 'c"', '[', 'last'];
  for (let size = 1; size < 40; size++) {
    for (const indent of [0, 1]) expect(await read(JSON.stringify(keys, null, indent), size)).toEqual(keys);
    expect(await read('[]', size)).toEqual([]);
    expect((await failureOf(read('["a", "b",]', size))).code).toBe('bad-json');
    expect((await failureOf(read('["a", "b", "c', size))).place).toMatchObject({ path: 'db', key: '__keys__' });
    expect((await failureOf(read('["a", 7, "b", "c"]', size))).reason).toBe('this must be a JSON list of keys');
  }
});

test('rows past those that are listed are still counted, each once', () => {
  const findings = new Findings('db');
  const report = findings.reporter('text', { at: String });
  for (let turn = 0; turn < 2; turn++)
    for (let row = KEYS_KEPT + 2; row >= 0; row--) report('missing-record', row, () => 'gone');
  const [{ count, keys, examples }] = findings.problems();
  expect([count, keys.length, examples.length, examples[0]]).toEqual([
    KEYS_KEPT + 3,
    KEYS_KEPT,
    5,
    `${KEYS_KEPT + 2}: gone`,
  ]);
});

test('side files are read as Python reads them', async () => {
  const { path } = await makeTextDb(tempFolder());
  const found = async (name, change) => {
    const text = readFileSync(join(path, name), 'utf8');
    writeFileSync(join(path, name), change(text));
    const { problems } = await runOperation('check', { paths: [path], threads: 1 });
    writeFileSync(join(path, name), text);
    return problems.map(({ code, keys }) => `${code} ${keys}`);
  };
  // Of a name that comes twice, the last value counts.
  expect(await found('id2len.json', (text) => text.replace('{', '{"3": 99, '))).toEqual([]);
  expect(await found('txt2img.json', (text) => text.replace('{', '{"3": "other", '))).toEqual([]);
  expect(await found('txt2img.json', (text) => text.replace('}', ', "3": "other"}'))).toEqual(['txt2img-mismatch 3']);
  expect(await found('img2txts.json', (text) => text.replace(/\{("[^"]*")/, '{$1: ["99"], $1'))).toEqual([]);
  expect(await found('id2len.json', (text) => text.replace(': ', ': 0'))).toEqual(['broken-file id2len.json']);
});

test("a large plan's batches are parsed one at a time, to the same values", async () => {
  const folder = tempFolder();
  const text = [];
  for (const name of ['a', 'b']) text.push((await makeTextDb(join(folder, name), { images: 20 })).path);
  const out = join(folder, 'plan.json');
  await runOperation('buckets', { text, numBb: 10, maxTokens: 200, epochs: 3, out });
  const whole = readFileSync(out, 'utf8');
  const unrolled = (_, value) =>
    value?.at && !Array.isArray(value) && typeof value === 'object'
      ? Array.from(value, (_, index) => value.at(index))
      : value;
  const lined = readStoredPlan(out, 0);
  expect(Array.isArray(lined.laterEpochs[1].batchDatasets)).toBe(false);
  expect(JSON.parse(JSON.stringify(lined, unrolled))).toEqual(JSON.parse(whole));

  const lines = whole.split('\n');
  const line = lines.lastIndexOf('"batches": [') + 2;
  writeFileSync(out, lines.with(line, '["1" "2"],').join('\n'));
  expect((await failureOf(() => readStoredPlan(out, 0).laterEpochs[1].batches.at(1))).place).toEqual({
    path: out,
    line: line + 1,
  });
  writeFileSync(out, JSON.stringify(JSON.parse(whole), null, 1));
  expect(readStoredPlan(out, 0)).toEqual(JSON.parse(whole));
});

test('a large plan with a damaged batch is not packed, even from inside a folder', async () => {
  const [folder, out] = [join(tempFolder(), 'plans'), join(tempFolder(), 'package.tar')];
  const [text, plan] = [[(await makeTextDb(tempFolder(), { images: 20 })).path], join(folder, 'plan.json')];
  mkdirSync(folder);
  await runOperation('buckets', { text, numBb: 10, maxTokens: 200, epochs: 2, out: plan });
  // Spaces take it past the size up to which a plan is parsed whole.
  const lines = `${readFileSync(plan, 'utf8')}${' '.repeat(16 << 20)}`.split('\n');
  const line = lines.lastIndexOf('"batches": [') + 2;
  writeFileSync(plan, lines.with(line, '["1" "2"],').join('\n'));
  for (const path of [plan, folder]) {
    const { code, place } = await failureOf(runOperation('export', { paths: [path], out }));
    expect([code, place, existsSync(out)]).toEqual(['bad-json', { path: plan, line: line + 1 }, false]);
  }
  writeFileSync(plan, lines.join('\n'));
  expect((await runOperation('export', { paths: [plan], out })).datasets).toMatchObject([{ kind: 'plan' }]);
});
