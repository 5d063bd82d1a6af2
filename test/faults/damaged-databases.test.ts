import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { runOperation } from '../../core/operations/run.ts';
import { boxwood } from '../support/cli.ts';
import { makeImageDb } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { makeTextDb } from '../support/texts.ts';
import { cappedEngine, flipped, isFault } from './engine.ts';
import { rounds } from './processes.ts';

const PAGE_BYTES = 4096;
const ask = cappedEngine();
const page = { offset: 0, limit: 20 };

const imageDb = (options) => async (folder) => {
  const { path, keys } = await makeImageDb(folder, { count: 4 });
  const built = await runOperation('images build', { sources: [path], out: join(folder, 'db'), ...options });
  const uses = (db, out) => [
    ['inspect', { path: db, key: keys[1] }],
    ['lookup images', { source: { path: db }, ...page }],
    ['images build', { sources: [db], numBb: 10, out, threads: 1 }],
    ['index build', { sources: [db], out: `${out}-index`, threads: 1 }],
  ];
  return { path: built.path, uses };
};

const KINDS = {
  'an image DB': imageDb({}),
  'a compressed image DB': imageDb({ compress: true }),
  'a text DB': async (folder) => ({
    path: (await makeTextDb(folder, { images: 40 })).path,
    uses: (db, out) => [
      ['inspect', { path: db, key: '3' }],
      ['lookup texts', { path: db, ...page }],
      ['records convert', { sources: [db], to: 'tfrecord', out, threads: 1 }],
    ],
  }),
};

/** A page starts with its header and its nodes' offsets, or with a record's own header, and ends with nodes. */
function drawOffset(bytes, random) {
  const pages = Array.from({ length: bytes.length / PAGE_BYTES }, (_, number) => number).filter(
    (number) => bytes.readUInt32LE(number * PAGE_BYTES) === number,
  );
  const start = pages[random.below(pages.length)] * PAGE_BYTES;
  return [
    start + random.below(24),
    start + random.below(160),
    start + PAGE_BYTES - 1 - random.below(200),
    random.below(bytes.length),
  ][random.below(4)];
}

test.for(Object.keys(KINDS))('%s, cut or with a flipped bit, gives a result or a clear error', async (kind) => {
  const folder = tempFolder();
  const { path, uses } = await KINDS[kind](folder);
  const [file, out, original] = [join(path, 'data.mdb'), join(folder, 'out'), tempFolder()];
  cpSync(join(path, '..'), original, { recursive: true });
  const whole = readFileSync(file);
  const useAll = async (bytes) => {
    for (const each of [file, out]) rmSync(each, { recursive: true, force: true });
    writeFileSync(file, bytes);
    const outcomes = [];
    for (const [operation, input] of [
      ['check', { paths: [path], threads: 1 }],
      ['diff', { a: path, b: join(original, path.split('/').at(-1)), threads: 1 }],
      ['subset', { source: path, count: 3, out: join(out, 'subset') }],
      ['export', { paths: [path], out: join(out, 'all.tar') }],
      ...uses(path, join(out, 'made')),
    ]) {
      outcomes.push({ operation, ...(await ask(operation, input)) });
    }
    return outcomes;
  };
  const isRefusal = ({ code, failed }) => Boolean(code ?? failed);
  expect((await useAll(whole)).filter(isRefusal)).toEqual([]);

  const random = new Random(kind.length);
  for (const length of [0, ...Array.from({ length: rounds(3) }, () => random.below(whole.length - PAGE_BYTES))]) {
    const outcomes = await useAll(whole.subarray(0, length));
    expect(
      outcomes.filter((outcome) => isFault(outcome) || !isRefusal(outcome)),
      `cut to ${length}`,
    ).toEqual([]);
  }
  const { status, stderr } = boxwood(['inspect', path]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*data\.mdb.*truncated/)]);

  const faults = [];
  let found = 0;
  for (let round = 0; round < rounds(30); round++) {
    const [offset, bit] = [drawOffset(whole, random), random.below(8)];
    const outcomes = await useAll(flipped(whole, offset, bit));
    faults.push(
      ...outcomes.filter(isFault).map(({ operation, message }) => `${offset}.${bit} ${operation}: ${message}`),
    );
    if (isRefusal(outcomes[0])) found++;
  }
  expect(faults).toEqual([]);
  expect(found).toBeGreaterThan(0);
});
