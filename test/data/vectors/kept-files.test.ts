// Appending, merging and exporting lose no file and no id.
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { readAll } from '../../support/read-vectors.ts';
import { matrixOf } from '../../support/vectors.ts';
import { workspace } from './workspace.ts';

test("--append keeps everything else in the store's folder, its own source too", async () => {
  const { at, write, npy, run } = workspace();
  await run('vectors import', { files: [npy('a.npy', [1, 2])], out: at('store') });
  write('store/notes/README.md', 'mine');
  await run('vectors import', { files: [npy('store/b.npy', [3, 4])], out: at('store'), append: true });
  expect(readFileSync(at('store/notes/README.md'), 'utf8')).toBe('mine');
  expect((await readAll(at('store/b.npy'))).rows).toEqual([[3, 4]]);
  expect((await readAll(at('store'))).rows.flat()).toEqual([1, 2, 3, 4]);
});

test.for(['shards/0.npy', 'shards/1', 'shards/1/all.npy', 'shards/1/store', 'alias/0.npy'])(
  'a merge into %s, a shard or a place inside one, is refused',
  async (out) => {
    const { at, npy, run, refusal } = workspace();
    npy('shards/0.npy', [1, 2]);
    await run('vectors import', { files: [npy('b.npy', [3, 4])], out: at('shards/1') });
    symlinkSync(at('shards'), at('alias'));
    const input = { folder: at('shards'), out: at(out), removeShards: true, force: true };
    expect((await refusal('vectors merge', input)).code).toBe('output-conflict');
  },
);

test.for(['all.npy', 'store'])('a merge into %s takes the ids beside each shard', async (out) => {
  const { at, write, npy, run, refusal } = workspace();
  npy('shards/0.npy', [1, 2], [3, 4]);
  npy('shards/1.npy', [5, 6]);
  write('shards/0.npy.ids.json', '["cat", "dog"]');
  const input = { folder: at('shards'), out: at(`shards/${out}`), removeShards: true };
  expect((await refusal('vectors merge', input)).message).toMatch(/1\.npy: it has no \.ids\.json/);
  write('shards/1.npy.ids.json', '["owl", "yak"]');
  expect((await refusal('vectors merge', input)).message).toMatch(/2 ids for 1 vector/);
  write('shards/1.npy.ids.json', '["owl"]');
  await run('vectors merge', input);
  const { rows, ids } = await readAll(input.out);
  const listed = out === 'store' ? ids : JSON.parse(readFileSync(`${input.out}.ids.json`, 'utf8'));
  expect([rows.flat(), listed]).toEqual([
    [1, 2, 3, 4, 5, 6],
    ['cat', 'dog', 'owl'],
  ]);
  expect(readdirSync(at('shards')).sort()).toEqual(out === 'store' ? [out] : [out, `${out}.ids.json`]);
});

test('--remove-shards deletes only what was merged', async () => {
  const { at, write, npy, run } = workspace();
  npy('shards/0/part.npy', [1, 2]);
  await run('vectors import', { files: [npy('b.npy', [3, 4])], out: at('shards/1') });
  symlinkSync(npy('c.npy', [5, 6]), at('shards/2.npy'));
  for (const name of ['0/log', '1/log', 'log']) write(`shards/${name}`, 'mine');
  const { count, warnings } = await run('vectors merge', { folder: at('shards'), out: at('all'), removeShards: true });
  expect([count, warnings]).toEqual([3, expect.stringMatching(/kept: .*0\/log.*1\/log/)]);
  expect(readdirSync(at('shards'), { recursive: true }).sort()).toEqual(['0', '0/log', '1', '1/log', 'log']);
  expect((await readAll(at('c.npy'))).rows).toEqual([[5, 6]]);
});

test('an array or metadata that the output does not get is named, and stops --remove-shards', async () => {
  const { at, write, run, refusal } = workspace();
  const matrix = matrixOf([[1, 2]]);
  write('arrays/0.npz', encodeNpz(Object.entries({ embeddings: matrix, logits: matrix }), false));
  write('tables/0.csv', 'id,x,y,z,note\na,1.5,2,3,mine\n');
  for (const [name, lost] of [
    ['arrays', '"logits"'],
    ['tables', 'the metadata'],
  ]) {
    const input = { folder: at(name), out: at(`${name}.npy`) };
    expect((await refusal('vectors merge', { ...input, removeShards: true })).message).toContain(`would lose ${lost}`);
    expect((await run('vectors merge', input)).warnings).toContain(`not copied: ${lost}`);
  }
});

test("an export never replaces someone's own list of ids", async () => {
  const { at, write, npy, refusal } = workspace();
  write('out.npy.ids.json', '["mine"]');
  for (const store of [npy('a.npy', [1, 2]), write('a.csv', 'id,x,y\na,1.5,2\n')]) {
    const error = await refusal('vectors export', { store, out: at('out.npy'), force: true });
    expect(error).toMatchObject({ code: 'output-conflict', place: { path: at('out.npy.ids.json') } });
  }
});
