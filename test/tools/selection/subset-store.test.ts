import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { VectorStore } from '../../../core/data/vectors/store/vector-store.ts';
import { workspace } from '../../support/colour-dataset.ts';
import { failureOf } from '../../support/errors.ts';
import { clusteredMatrix, writeNpy } from '../../support/vectors.ts';

function subsetter({ at, run }) {
  return async (input) => {
    const { path } = await run('subset', { source: at('store'), out: at('part'), force: true, ...input });
    const store = new VectorStore(path);
    return Array.from(store.ids(0, store.count), String);
  };
}

test('a store is cut by ids, by patterns and by the drop.txt of its duplicates', async () => {
  const space = workspace();
  const [{ at, run, warnings }, idsOf] = [space, subsetter(space)];
  const rows = [
    { id: '007', text: 'a cat', embedding: [1, 0, 0] },
    { id: '7', text: 'a Dog', embedding: [0, 1, 0] },
    { id: 'c', text: 'a cat too', embedding: [1, 0, 0] },
  ];
  writeFileSync(at('rows.json'), JSON.stringify(rows));
  await run('vectors import', { files: [at('rows.json')], out: at('store') });
  await run('retrieval duplicates', { source: at('store'), out: at('pairs') });
  expect(await idsOf({ exclude: at('pairs/drop.txt') })).toEqual(['007', '7']);
  expect(await idsOf({ keyPattern: '7', textPattern: 'dog' })).toEqual(['7']);
  expect(await idsOf({ id: ['c', '7'], excludeId: ['nobody'] })).toEqual(['7', 'c']);
  expect(readFileSync(at('part/metadata.jsonl'), 'utf8')).toBe('{"text":"a Dog"}\n{"text":"a cat too"}\n');
  expect([...new Uint16Array(new VectorStore(at('part')).vectors.bytes.slice().buffer)]).toEqual([
    0, 0x3c00, 0, 0x3c00, 0, 0,
  ]);
  expect(warnings).toEqual([expect.stringMatching(/lacks 1 id to exclude: nobody/)]);
  expect(await failureOf(idsOf({ id: ['07'] }))).toMatchObject({ code: 'unknown-key' });
  expect(await failureOf(idsOf({ minTokens: 3 }))).toMatchObject({ code: 'usage' });
  expect(await failureOf(idsOf({ keyPattern: 'x' }))).toMatchObject({ code: 'empty-input' });
});

test('a draw and its inverse share out the rows, which keep their numbers', async () => {
  const space = workspace();
  const [{ at, run }, idsOf] = [space, subsetter(space)];
  await run('vectors import', { files: [writeNpy(at('v.npy'), clusteredMatrix(100, 4))], out: at('store') });
  const [rest, drawn] = [await idsOf({ fraction: 0.3, invert: true }), await idsOf({ fraction: 0.3 })];
  expect([drawn.length, new Set([...drawn, ...rest]).size, rest.length]).toEqual([30, 100, 70]);
  await run('index build', { sources: [at('part')], out: at('index'), metric: 'l2' });
  const { results } = await run('index search', { index: at('index'), queries: at('v.npy'), k: 1 });
  expect(drawn.map((id) => results[id][0].id)).toEqual(drawn);
  expect(await idsOf({ count: 30, seed: 1 })).not.toEqual(drawn);
});
