// What Boxwood writes and reads again: each file of each kind of output.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { factoryNeeds } from '../../../core/formats/faiss/factory-string.ts';
import { readRecipe } from '../../../core/operations/recipes/recipe.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { withLmdb } from '../../../core/storage/lmdb/lmdb-reader.ts';
import { writeLmdb } from '../../../core/storage/lmdb/lmdb-writer.ts';
import { readMap } from '../../../core/tools/maps/vector-map.ts';
import { makeImageDb } from '../../support/features.ts';
import { findOperation } from '../../support/operations.ts';
import { makeTextDb, writeJson } from '../../support/texts.ts';
import { randomMatrix, writeNpy } from '../../support/vectors.ts';
import { damagedFiles } from '../target.ts';
import { inspect, json, scratchOutput, typed } from './samples.ts';

const filesOf = (top, names, reads) => names.map((name) => ({ name: join(top, name), reads }));
const makeImages = (folder) => makeImageDb(folder, { count: 2, rows: 3, dim: 4 });
const makeTexts = (folder, images) => makeTextDb(folder, { images: 2 }, { images });
const writeVectors = (folder) => writeNpy(join(folder, 'v.npy'), randomMatrix(12, 4));
const writeIds = (folder) => writeJson(join(folder, 'ids.json'), [...'abcdefghijkl']);

function readEntries(path) {
  withLmdb(join(path, '..'), (lmdb) => {
    for (const entry of lmdb.entries()) entry.value();
    lmdb.get('key 7');
  });
}

export const outputTargets = {
  lmdb: damagedFiles(async (folder) => {
    // Enough for a branch page and an overflow page.
    await writeLmdb(folder, (lmdb) => {
      for (let key = 0; key < 300; key++) lmdb.put(`key ${key}`, Buffer.alloc(key === 7 ? 3000 : 2, key));
    });
    return [{ name: 'data.mdb', reads: [readEntries] }];
  }),

  'image-db': damagedFiles(async (folder) => {
    const [path, [key]] = [join(folder, 'img_db'), (await makeImages(folder)).keys];
    const reads = [() => runOperation('inspect', { path, key }), () => runOperation('check', { paths: [path] })];
    return filesOf('img_db', ['nbb_th0.2_max100_min10.json', 'feat_th0.2_max100_min10/boxwood.json'], reads);
  }),

  'text-db': damagedFiles(async (folder) => {
    const { path } = await makeTexts(folder, (await makeImages(folder)).path);
    const reads = [
      () => runOperation('inspect', { path, key: '1' }),
      () => runOperation('check', { paths: [path] }),
      () => runOperation('buckets', { text: [path], maxTokens: 512 }),
      () => runOperation('subset', { source: path, minTokens: 6, ...scratchOutput(folder) }),
    ];
    return filesOf('text.db', ['id2len.json', 'txt2img.json', 'img2txts.json', 'meta.json', 'boxwood.json'], reads);
  }),

  filters: damagedFiles(async (folder) => {
    const { path: source } = await makeTexts(folder);
    const subset = (input) => runOperation('subset', { source, ...input, ...scratchOutput(folder) });
    return [
      { name: 'pattern', content: '^A (red|[a-z]{3,})\\b', parse: (text) => subset({ textPattern: typed(text) }) },
      { name: 'factory', content: 'OPQ8_32,IVF64_HNSW32,PQ8x4fs', parse: (text) => factoryNeeds(typed(text), 9, 64) },
    ];
  }),

  plan: damagedFiles(async (folder) => {
    const { path } = await makeTexts(folder, (await makeImages(folder)).path);
    await runOperation('buckets', { text: [path], maxTokens: 512, out: join(folder, 'plan.json') });
    return [{ name: 'plan.json', reads: [inspect, (plan) => runOperation('batch', { plan })] }];
  }),

  index: damagedFiles(async (folder) => {
    const [sources, index] = [[writeVectors(folder)], join(folder, 'index')];
    await runOperation('index build', { sources, ids: writeIds(folder), metric: 'l2', out: index });
    const search = () => runOperation('index search', { index, queries: sources[0], k: 2, device: 'cpu' });
    return filesOf('index', ['index.faiss', 'ids.json', 'boxwood.json'], [() => inspect(index), search]);
  }),

  'vector-store': damagedFiles(async (folder) => {
    const path = join(folder, 'store');
    await runOperation('vectors import', { files: [writeVectors(folder)], ids: writeIds(folder), out: path });
    const reads = [
      () => runOperation('inspect', { path, key: 'c' }),
      () => runOperation('vectors import', { files: [path], ...scratchOutput(folder) }),
    ];
    return filesOf('store', ['vectors.npy', 'ids.json', 'boxwood.json'], reads);
  }),

  map: damagedFiles(async (folder) => {
    const out = join(folder, 'map');
    await runOperation('map', { source: writeVectors(folder), out });
    const reads = [() => inspect(out), () => readMap(out)];
    return filesOf('map', ['positions.npy', 'neighbours.npy', 'ids.json', 'boxwood.json'], reads);
  }),

  partitions: damagedFiles(async (folder) => {
    const { path: source } = await makeImages(folder);
    const [out, { path: text }] = [join(folder, 'parts'), await makeTexts(folder, source)];
    await runOperation('partition', { source, text, parts: 2, out });
    const reads = [() => inspect(out), () => runOperation('neighbourhood', { partitions: out })];
    const names = readdirSync(out, { recursive: true }).filter((name) => /META|\.(pt|pkl|json)$/.test(name));
    return filesOf('parts', names.sort(), reads);
  }),

  package: damagedFiles(async (folder) => {
    const out = join(folder, 'set.tar');
    await runOperation('export', { paths: [writeIds(folder)], out });
    const verify = (path) => runOperation('verify', { path });
    execFileSync('tar', ['-xf', out, '-C', folder]);
    const unpacked = join(folder, 'set');
    return [
      { name: 'set.tar', reads: [verify, inspect] },
      { name: 'set.tar.gz', content: gzipSync(readFileSync(out)), reads: [verify, inspect] },
      { name: 'set/manifest.json', reads: [() => verify(unpacked), () => inspect(unpacked)] },
    ];
  }),

  recipe: damagedFiles(() => {
    const steps = [
      { operation: 'images build', input: { sources: ['npz'], out: 'img_db', compress: true } },
      { operation: 'buckets', input: { text: ['text.db'], maxTokens: 512 } },
    ];
    return [
      {
        name: 'recipe.json',
        content: json({ formatVersion: 1, steps }),
        reads: [(path) => readRecipe(path, findOperation)],
      },
    ];
  }),
};
