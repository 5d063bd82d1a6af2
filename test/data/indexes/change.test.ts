// Adding to an index and removing from it, for each type whose rows are spliced.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { sliceRows } from '../../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { hitIds } from '../../support/indexes.ts';
import { python } from '../../support/python.ts';
import { clusteredMatrix, writeNpy } from '../../support/vectors.ts';

/** With the kinds of id that each keeps in a way of its own. */
const TYPES = {
  Flat: ['integers', 'texts'],
  SQ8: ['numbers'],
  PQ4x4np: ['texts'],
  PQ4x4fs: ['numbers'],
  'IVF8,Flat': ['integers', 'texts'],
  'IDMap,IVF8,SQ8': ['integers'],
  'PCA8,IVF8_HNSW4,PQ4x4np': ['integers'],
  'IVF8,PQ3x4fs_64': ['texts'],
  'IVF8,PQ6x4fs,Refine(SQfp16)': ['numbers', 'integers', 'texts'],
};
const NAMES = { numbers: String, integers: (row) => String(9000 - 7 * row), texts: (row) => `é ${row}` };
const range = (start, end) => Array.from({ length: end - start }, (_, row) => start + row);

function bench() {
  const folder = tempFolder();
  const matrix = clusteredMatrix(500, 12);
  const at = (name) => join(folder, name);
  const list = (name, ids) => (writeFileSync(at(name), ids.join('\n')), at(name));
  const rows = (start, end, name) => ({
    sources: [writeNpy(at(`${start}-${end}.npy`), sliceRows(matrix, start, end))],
    ids: name && list(`${start}-${end}-${name(start)}.txt`, range(start, end).map(name)),
  });
  const quiet = (name, input) => runOperation(name, input, silentContext());
  return { at, list, rows, run: quiet, index: at('index') };
}

test('Python finds in a changed index what it finds after adding the same vectors itself', async (context) => {
  const { at, list, rows, run } = bench();
  const gone = range(0, 500).filter((row) => row % 7 === 3 || (row > 60 && row < 140));
  const cases = [];
  for (const [number, [factory, kinds]] of Object.entries(TYPES).entries()) {
    for (const kind of kinds) {
      const [index, name] = [at(`${number}-${kind}`), NAMES[kind]];
      const fixed = factory.includes('IVF') ? { nprobe: 8 } : {};
      await run('index build', { ...rows(0, 400, name), out: index, factory, metric: 'l2', ...fixed });
      writeFileSync(`${index}.before`, readFileSync(join(index, 'index.faiss')));
      expect(await run('index add', { index, ...rows(400, 500, name) })).toMatchObject({ count: 500, added: 100 });
      const removal = await run('index remove', { index, ids: list('drop.txt', gone.map(name)) });
      expect(removal).toMatchObject({ count: 500 - gone.length, removed: gone.length });
      const own = await hitIds(index, { queries: rows(0, 1).sources[0], k: 500 });
      const kept = range(0, 500).filter((row) => !gone.includes(row));
      if (!factory.includes('HNSW')) expect(own[0].toSorted()).toEqual(kept.map(name).sort());
      cases.push({ index, factory, names: range(0, 500).map(name), isText: kind === 'texts' });
    }
  }
  const wrong = python(context)(
    `
    import faiss, numpy as np
    faiss.omp_set_num_threads(1)
    vectors, result = np.load(args["vectors"]), []
    def scores(index, name):
        found, labels = index.search(vectors[::50], 500)
        return [{name(int(label)): score for score, label in zip(*row) if label >= 0} for row in zip(found, labels)]
    for case in args["cases"]:
        names, gone = case["names"], {case["names"][row] for row in args["gone"]}
        theirs, ours = faiss.read_index(case["index"] + ".before"), faiss.read_index(case["index"] + "/index.faiss")
        labels = np.arange(500) if case["isText"] else np.array([int(name) for name in names])
        try: theirs.add_with_ids(vectors[400:], labels[400:])
        except RuntimeError: theirs.add(vectors[400:])
        table = json.load(open(case["index"] + "/ids.json"))["ids"] if case["isText"] else None
        pairs = zip(scores(theirs, dict(zip(labels.tolist(), names)).get), scores(ours, table.__getitem__ if table else str))
        for expected, found in pairs:
            same = set(found) == set(expected) - gone and len(found) > 100
            if not same or any(abs(score - expected[name]) > 1e-3 * (1 + score) for name, score in found.items()):
                result.append(case["factory"] + " " + case["index"][-8:])
    `,
    { cases, gone, vectors: rows(0, 500).sources[0] },
  );
  expect([...new Set(wrong)]).toEqual([]);
});

test.for([undefined, 'IVF8,Flat'])(
  'what is removed from %s stays out of rebuilds, and may come back',
  async (factory) => {
    const { at, rows, run, index } = bench();
    const all = async () =>
      (await hitIds(index, { queries: rows(0, 1).sources[0], k: 999 }))[0].map(Number).sort((a, b) => a - b);
    await run('index build', { ...rows(0, 400), out: index, factory, nprobe: factory && 8, metric: 'l2' });
    await run('index remove', { index, id: ['5', '399'] });
    await run('index add', { index, ...rows(400, 402) });
    await run('index add', { index, ...rows(450, 451, () => '5') });
    await run('index remove', { index, id: ['5', '400'] });
    await run('index add', { index, ...rows(460, 461, () => '5') });
    const expected = [...range(0, 399), 401];
    for (const rebuild of [undefined, {}, { factory: 'IVF4,Flat', nprobe: 4, blockSize: 128 }, {}]) {
      if (rebuild) await run('index rebuild', { index, ...rebuild });
      expect(await all()).toEqual(expected);
      expect(await hitIds(index, { queries: at('460-461.npy'), k: 1 })).toEqual([['5']]);
      expect((await run('index eval', { index, queries: rows(0, 8).sources[0] })).recall).toBe(1);
    }
  },
);

test('catching up with a store leaves removed ids out, and an id that came back has its new text', async () => {
  const { at, list, run, index } = bench();
  const store = (out, lines, more) =>
    run('vectors import', { files: [list('rows.csv', ['id,text,x,y,z', ...lines])], out: at(out), ...more });
  const texts = async () => {
    const { results } = await run('index search', { index, id: 'b' });
    return Object.fromEntries(results[0].map(({ id, text }) => [id, text]));
  };
  await store('store', ['a,a cat,1,0,0', 'b,a dog,0,1,0']);
  await run('index build', { sources: [at('store')], out: index });
  await run('index remove', { index, id: ['a'] });
  await store('store', ['c,a bird,1,1,0'], { append: true });
  expect(await run('index add', { index, sources: [at('store')], skipBad: true })).toMatchObject({
    count: 2,
    added: 1,
  });
  await store('other', ['a,a canoe,2,0,0']);
  await run('index add', { index, sources: [at('other')] });
  expect(await texts()).toEqual({ a: 'a canoe', b: 'a dog', c: 'a bird' });
  await run('index rebuild', { index });
  expect(await texts()).toEqual({ a: 'a canoe', b: 'a dog', c: 'a bird' });
});

test('text ids can join the integers of an IVF index', async () => {
  const { rows, run, index } = bench();
  await run('index build', {
    ...rows(0, 400, NAMES.integers),
    out: index,
    factory: 'IVF8,Flat',
    nprobe: 8,
    metric: 'l2',
  });
  await run('index add', { index, ...rows(400, 410, NAMES.texts) });
  const expected = [...range(390, 400).map(NAMES.integers), ...range(400, 410).map(NAMES.texts)];
  expect((await hitIds(index, { queries: rows(390, 410).sources[0], k: 1 })).flat()).toEqual(expected);
});

test('a removal that cannot be done changes nothing', async () => {
  const { at, rows, run, index } = bench();
  await run('index build', { ...rows(0, 2), out: index });
  await run('index build', { ...rows(0, 50), out: at('graph'), factory: 'HNSW4', efSearch: 8 });
  const before = snapshot(at(''));
  const failure = (input) => failureOf(run('index remove', { index, ...input }));
  expect(await failure({})).toMatchObject({ code: 'usage' });
  expect(await failure({ id: ['0', '01'] })).toMatchObject({ code: 'unknown-key', place: { key: '01' } });
  expect(await failure({ id: ['0', '1'] })).toMatchObject({ code: 'empty-input' });
  expect(await failure({ index: at('graph'), id: ['0'] })).toMatchObject({ code: 'unsupported-format' });
  expect(snapshot(at(''))).toEqual(before);
  expect(await run('index remove', { index, id: ['0', '0', '7'], skipBad: true })).toMatchObject({
    count: 1,
    skipped: [{ item: '7' }],
  });
});

test.each(['Flat', 'HNSW8'])('eval --vectors leaves out what was removed and not added again: %s', async (factory) => {
  const folder = tempFolder();
  const [matrix, index, warnings] = [clusteredMatrix(40, 4), join(folder, 'index'), []];
  const run = (name, input) => runOperation(name, input, { ...silentContext(), warn: (text) => warnings.push(text) });
  const vectors = writeNpy(join(folder, 'all.npy'), matrix);
  await run('index build', { sources: [vectors], out: index, metric: 'l2' });
  await run('index remove', { index, id: range(0, 20).map(String) });
  writeFileSync(join(folder, 'ids.txt'), '0\n1\n');
  const back = writeNpy(join(folder, 'back.npy'), sliceRows(matrix, 0, 2));
  await run('index add', { index, sources: [back], ids: join(folder, 'ids.txt') });
  await run('index rebuild', { index, factory, ...(factory !== 'Flat' && { efSearch: 64 }) });
  const { recall } = await run('index eval', { index, queries: vectors, vectors: [vectors], k: 3 });
  expect([recall, warnings]).toEqual([1, []]);
});

test.for([
  ['close together', [0, 7, 8, 95], [1, 94, 96, -1, 2 ** 32 + 7]],
  ['far apart', [7, 2 ** 32 + 8, 128, -3], [8, 3, 2 ** 32 + 7, 127, -7]],
])('only the ids that it holds are refused, if those are %s', async ([, held, fresh]) => {
  const { at, list, rows, run, index } = bench();
  await run('index build', { sources: rows(0, 4).sources, ids: list('held.txt', held), out: index });
  const ids = list('more.txt', [...held, ...fresh]);
  const { skipped, added } = await run('index add', { index, sources: rows(4, 13).sources, ids, skipBad: true });
  expect([skipped.length, added]).toEqual([4, 5]);
  await run('index add', { index, sources: rows(13, 14).sources });
  const [found] = await hitIds(index, { queries: at('0-4.npy'), k: 10 });
  const all = [...held, ...fresh];
  expect(found.toSorted()).toEqual([...all, Math.max(...all) + 1].map(String).sort());
});
