// The digests are of what release 864882e wrote: a seed must give the same DB in every release.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { editJson, editText, entriesOf, writePairsDb } from '../../support/damage.ts';
import { tempFolder } from '../../support/files.ts';

const run = (name, input) => runOperation(name, { ...input, out: join(tempFolder(), 'out') });

function digestOf({ path }) {
  const files = readdirSync(path, { recursive: true }).filter((name) => /(\.mdb|2\w+\.json)$/.test(name));
  const hash = createHash('sha256');
  for (const name of files.sort()) {
    const file = join(path, name);
    for (const part of name.endsWith('.mdb') ? [...entriesOf(file)].flat() : [readFileSync(file)]) hash.update(part);
  }
  return hash.digest('hex').slice(0, 12);
}

/** Texts with one image or two, which chain; a large record; and a txt2img.json that is out of order and has gaps. */
async function untidyDb() {
  const random = new Random(1);
  const image = () => `${['cat_', 'é"'][random.below(2)]}${random.below(300)}.npz`;
  const pairs = Array.from({ length: 700 }, (_, row) => (row % 9 === 0 ? [image(), image()] : image()));
  const path = await writePairsDb(tempFolder(), pairs);
  await editText(path, 'dev-5', { noise: Array.from({ length: 3000 }, () => random.uint32()) });
  editJson(join(path, 'txt2img.json'), (images) => {
    for (const id of ['dev-400', 'dev-405', 'dev-3']) images.delete(id);
    images.set('dev-3', [pairs[3]]).set('dev-20', []).set('dev-21', 21).set('stray', 'stray.npz');
  });
  return path;
}

test('subsets, splits and merges have the records and side files that they always had', async () => {
  const source = await untidyDb();
  const lists = ['a', 'b'].map((name) => join(tempFolder(), `${name}.txt`));
  writeFileSync(lists[0], 'dev-7\ndev-9\ndev-650\n');
  writeFileSync(lists[1], JSON.stringify(['dev-8', 'dev-5']));
  const split = await run('split', { source, fractions: [0.6, 0.3, 0.1], seed: 5 });
  const half = await run('subset', { source, fraction: 0.5, seed: 2 });
  const tenth = await run('subset', { source, keyPattern: '0$' });
  const outputs = {
    half,
    rest: await run('subset', { source, count: 101, seed: 3, invert: true, maxTokens: 600 }),
    whole: await run('subset', { source, keyPattern: '[18]$', wholeImages: true, exclude: lists[0], count: 90 }),
    named: await run('subset', { source, id: ['dev-1', 'CAT_7.jpg', 'cat_11.png', 'cat_12.npz', 'x'], skipBad: true }),
    apart: await run('subset', { source, disjointFrom: [split.parts[1].path], usedBy: [half.path] }),
    split,
    listed: await run('split', { source, lists }),
    merged: await run('merge', { sources: [tenth.path, source], keepFirst: true }),
  };
  expect(Object.entries(outputs).map(([name, output]) => `${name} ${output.count} ${digestOf(output)}`))
    .toMatchInlineSnapshot(`
    [
      "half 350 1c2e3cf7ce1d",
      "rest 599 8e563c12f506",
      "whole 90 b9453751401f",
      "named 2 7f5573e65169",
      "apart 247 346c7e564245",
      "split 700 2ee97540f074",
      "listed 700 3ccb8125905c",
      "merged 700 722a8177fe19",
    ]
  `);
});
