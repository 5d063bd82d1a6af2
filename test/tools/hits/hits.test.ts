// Texts and photos as queries and as additions, and hits as files that Python reads.
import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../../core/setup/places.js';
import { colourPng, colourWorkspace, workspace, writeColourPhotos } from '../../support/colour-dataset.ts';
import { failureOf } from '../../support/errors.ts';
import { writeFiles } from '../../support/photos.ts';
import { python } from '../../support/python.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';

const CAPTIONS = 'id,image,caption\n007,red.png,red red\n08,green.png,=green green\n9,blue.png,"blue, blue"\n';

async function indexed(source) {
  const space = workspace();
  const { at, run } = space;
  const file = (name, text) => (writeFileSync(at(name), text), at(name));
  writeColourPhotos(at('photos'));
  file('captions.csv', CAPTIONS);
  await run('vectors embed', { source: at(source), model: writeTinyClip(at('model')), out: at('store') });
  const { path: index } = await run('index build', { sources: [at('store')], out: at('index') });
  const search = (input) => run('index search', { index, k: 1, ...input });
  const best = async (queries, input) => {
    const found = await search({ queries, ...input });
    return found.queries.map(({ id }, place) => [id, found.results[place][0].id]);
  };
  return { ...space, file, index, search, best };
}

test('queries keep their ids, in each kind of file', async () => {
  const { at, file, best, search } = await indexed('captions.csv');
  const expected = (first, second) => [
    [first, '9'],
    [second, '007'],
  ];
  const files = {
    'words.txt': ['blue\nred\n', '0', '1'],
    'headed.csv': ['query\r\nblue\r\nred\r\n', '0', '1'],
    'table.csv': ['qid,query\n01,blue\n02,red\n', '01', '02'],
    'marco.tsv': ['51\tblue blue\n72\tred red\n', '51', '72'],
    'lines.jsonl': ['{"id": "a", "text": "blue"}\n{"id": "b", "text": "red"}\n', 'a', 'b'],
    'photos.txt': ['photos/blue.png\n\nphotos/red.png\n', 'photos/blue.png', 'photos/red.png'],
    'photos.csv': ['id,path\n01,photos/blue.png\n02,photos/red.png\n', '01', '02'],
    'vectors.csv': ['id,x,y,z\nup,0,0,1\nleft,1,0,0\n', 'up', 'left'],
  };
  for (const [name, [text, ...ids]] of Object.entries(files))
    expect(await best(file(name, text)), name).toEqual(expected(...ids));
  expect(await best(at('photos'))).toEqual([
    ['blue.png', '9'],
    ['green.png', '08'],
    ['red.png', '007'],
    ['wrong.png', '007'],
  ]);
  const both = file('both.csv', 'id,image,caption\nq,photos/red.png,blue blue\n');
  expect([await best(both), await best(both, { of: 'photos' })]).toEqual([[['q', '9']], [['q', '007']]]);

  file('photos/broken.png', 'no photo');
  expect(await failureOf(search({ queries: at('photos') }))).toMatchObject({ code: 'corrupt' });
  expect(await search({ queries: at('photos'), skipBad: true })).toMatchObject({
    queryCount: 4,
    skipped: [{ item: 'broken.png' }],
  });
  expect(await failureOf(search({ id: '9', textField: 'caption' }))).toMatchObject({ code: 'usage' });
});

test('pandas reads the hits back from each format', async (context) => {
  const { at, search } = await indexed('captions.csv');
  for (const name of ['hits.csv', 'hits.jsonl', 'hits.parquet']) {
    const written = await search({ queries: at('captions.csv'), out: at(name), reconstruct: true, batchSize: 2 });
    expect(written).toMatchObject({ path: at(name), queryCount: 3, hitCount: 3 });
  }
  const read = python(context)(
    `
    import pandas as pd
    ids = {"query": str, "id": str}
    tables = [pd.read_csv(args + ".csv", dtype=ids), pd.read_json(args + ".jsonl", lines=True, dtype=ids), pd.read_parquet(args + ".parquet")]
    result = [table[["query", "id", "rank", "text", "photo"]].values.tolist() for table in tables] + [tables[2].vector[0].tolist()]
    `,
    at('hits'),
  );
  const rows = (formula) => [
    ['007', '007', 1, 'red red', 'red.png'],
    ['08', '08', 1, formula, 'green.png'],
    ['9', '9', 1, 'blue, blue', 'blue.png'],
  ];
  expect(read).toEqual([rows("'=green green"), rows('=green green'), rows('=green green'), [1, 0, 0]]);
  expect(await failureOf(search({ id: '9', out: at('hits.csv') }))).toMatchObject({ code: 'output-exists' });
  expect(await failureOf(search({ id: '9', out: at('hits.xlsx') }))).toMatchObject({ code: 'usage' });
  const ontoQueries = search({ queries: at('captions.csv'), out: at('captions.csv'), force: true });
  expect(await failureOf(ontoQueries)).toMatchObject({ code: 'output-conflict' });
});

test('a search reads only the pages of its hits, and notices one that has changed', async () => {
  const { at, run, warnings } = workspace();
  const rows = (start, length) =>
    Array.from({ length }, (_, place) => start + place).map((row) =>
      JSON.stringify({
        id: `n${row}`,
        text: `text ${row}`,
        kind: `kind ${row % 2}`,
        embedding: [row % 50, Math.floor(row / 50), 0.5],
      }),
    );
  writeFileSync(at('rows.jsonl'), rows(0, 3000).join('\n'));
  await run('vectors import', { files: [at('rows.jsonl')], out: at('store') });
  await run('index build', { sources: [at('store')], out: at('index'), metric: 'l2' });
  writeFileSync(at('rows.jsonl'), rows(3000, 2).join('\n'));
  await run('vectors import', { files: [at('rows.jsonl')], out: at('store'), append: true });
  const lines = at('store/metadata.jsonl');
  writeFileSync(lines, readFileSync(lines, 'utf8').replace('text 1500', 'TEXT 1500'));
  writeFileSync(at('store/ids.json'), 'never read');
  const hit = async (id) => (await run('index search', { index: at('index'), id, k: 1 })).results[0][0];
  expect(await hit('n2999')).toEqual({ id: 'n2999', score: 0, text: 'text 2999', metadata: { kind: 'kind 1' } });
  expect(warnings).toEqual([]);
  expect(await hit('n1500')).toEqual({ id: 'n1500', score: 0 });
  expect(warnings).toEqual([expect.stringMatching(/store has changed/)]);
});

test('--within takes a text DB, an image DB or a store', async () => {
  const { at, file, run, search, index } = await indexed('captions.csv');
  const found = async (input) => (await search({ text: 'red', k: 9, ...input })).results[0].map(({ id }) => id).sort();
  const tokenizer = file('vocab.txt', '[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nred\n');
  const some = file('some.csv', 'id,image,caption\n08,green.png,a b\n9,blue.png,c d\n');
  await run('text build', { files: [some], tokenizer, out: at('texts') });
  expect(await found({ within: at('texts') })).toEqual(['08', '9']);
  await run('subset', { source: at('store'), id: ['007'], out: at('one') });
  expect(await found({ within: at('one') })).toEqual(['007']);

  await run('vectors embed', { source: at('photos'), model: at('model'), out: at('pictures') });
  await run('index build', { sources: [at('pictures')], out: at('of-photos') });
  expect(await found({ index: at('of-photos'), within: at('texts') })).toEqual(['blue.png', 'green.png']);
  expect(await failureOf(search({ index, text: 'red', within: at('pictures') }))).toMatchObject({
    code: 'empty-input',
  });
});

test("--within an image DB follows COCO's image numbers, and never a line's", async () => {
  const { at, file, run, search } = await indexed('captions.csv');
  const within = join(packageRoot, 'fixtures/data/v1/images/feat_th0.2_max100_min2');
  cpSync(dirname(within), at('images'), { recursive: true });
  const found = async (name, text) => {
    await run('vectors embed', { source: file(name, text), model: at('model'), out: at('texts'), force: true });
    await run('index build', { sources: [at('texts')], out: at('of-texts'), force: true });
    const { results } = await search({
      index: at('of-texts'),
      text: 'red',
      k: 9,
      within: at(`images/${basename(within)}`),
    });
    return results[0].map(({ id }) => id);
  };
  expect(await found('coco.csv', 'id,image_id,caption\n1,77,red red\n50,2,blue blue\n')).toEqual(['50']);
  expect(await failureOf(found('lines.txt', 'red red\nblue blue\n'))).toMatchObject({ code: 'empty-input' });
});

test("new texts and photos are embedded by the index's model, and outlast a move and a rebuild", async () => {
  const { at, file, run, search, index, warnings } = await indexed('photos');
  await run('index remove', { index, id: ['wrong.png'] });
  await writeFiles(at('photos'), { 'cyan.png': colourPng([0, 250, 250]) });
  expect(await failureOf(run('index add', { index, sources: [at('photos')] }))).toMatchObject({
    code: 'duplicate-key',
  });
  expect(existsSync(`${index}.added`)).toBe(false);
  expect(await run('index add', { index, sources: [at('photos')], skipBad: true })).toMatchObject({
    added: 1,
    count: 4,
  });
  for (const words of ['red green', 'red blue']) await run('index add', { index, sources: [file('new.txt', words)] });
  expect(warnings).toEqual([]);
  await run('export', { paths: [index], out: at('index.tar') });
  await run('unpack', { path: at('index.tar'), out: at('unpacked') });
  for (const name of ['index', 'index.added', 'store', 'photos']) {
    await writeFiles(at('moved'), { note: '' });
    renameSync(at(name), at(`moved/${name}`));
  }
  for (const rebuilds of [false, true]) {
    if (rebuilds) expect(await run('index rebuild', { index: at('moved/index') })).toMatchObject({ count: 6 });
    const { results } = await search({
      index: at('moved/index'),
      queries: file('q.txt', 'green blue\nred green\nred blue'),
    });
    expect(results.flat()).toMatchObject([
      { id: 'cyan.png', photo: at('moved/photos/cyan.png') },
      { id: '5', text: 'red green' },
      { id: '6', text: 'red blue' },
    ]);
  }
  const { results } = await search({ index: at('unpacked/index'), text: 'red blue' });
  expect(results[0]).toEqual([{ id: '6', score: expect.any(Number), text: 'red blue' }]);
});

test("a dataset's index still filters after a removal", async () => {
  const { at, run, dataset, model, warnings } = await colourWorkspace();
  await run('vectors embed', { source: dataset, model, out: at('store') });
  await run('index build', { sources: [dataset], out: at('index') });
  await run('index remove', { index: at('index'), id: ['red.png'] });
  const { results } = await run('index search', { index: at('index'), text: 'red', k: 1, where: "text != 'green'" });
  expect([results[0], warnings]).toMatchObject([[{ sample: 'wrong.png', photo: 'wrong.png' }], []]);

  writeFileSync(at('new.txt'), 'red green');
  expect(await failureOf(run('index add', { index: at('index'), sources: [at('new.txt')] }))).toMatchObject({
    code: 'usage',
  });
  await run('index add', { index: at('index'), sources: [at('photos/red.png')] });
  expect(warnings).toEqual([expect.stringMatching(/dataset attach/)]);
  await run('dataset attach', { dataset, paths: [at('index')] });
  const back = await run('index search', { index: at('index'), text: 'red', k: 1, where: "text != 'blue'" });
  expect(back.results[0]).toMatchObject([{ sample: 'red.png', texts: ['red'] }]);
});

test('a hit has the text of the vector that the index took, where two stores have its id', async () => {
  const { at, run } = workspace();
  const put = (out, rows, append) => {
    const lines = rows.map(([id, text, x]) => JSON.stringify({ id, text, embedding: [x, 1] }));
    writeFileSync(at('rows.jsonl'), lines.join('\n'));
    return run('vectors import', { files: [at('rows.jsonl')], out: at(out), append });
  };
  const index = at('index');
  await put('first', [['a', 'A', 1]]);
  await run('index build', { sources: [at('first')], out: index, metric: 'l2' });
  await put('second', [['x', 'taken', 2]]);
  await run('index add', { index, sources: [at('second')] });
  await put(
    'first',
    [
      ['x', 'skipped', 3],
      ['y', 'Y', 4],
    ],
    true,
  );
  await run('index add', { index, sources: [at('first')], skipBad: true });
  const { results } = await run('index search', { index, id: 'a' });
  expect(results[0].map(({ text, score }) => [text, score])).toEqual([
    ['A', 0],
    ['taken', 1],
    ['Y', 9],
  ]);
});

test('an addition does not take the place of a store that is gone', async () => {
  const { file, run, search, index } = await indexed('captions.csv');
  await run('index add', { index, sources: [file('new.txt', 'red green')] });
  rmSync(`${index}.added`, { recursive: true });
  await run('index add', { index, sources: [file('new.txt', 'red blue')] });
  expect((await search({ text: 'red blue' })).results[0]).toMatchObject([{ text: 'red blue' }]);
});
