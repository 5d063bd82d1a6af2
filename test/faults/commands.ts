// How to run every command on the shared sources. `at` names a source, and `to` a place in the folder of outputs.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { runOperation } from '../../core/operations/run.ts';
import { makeDataset } from '../support/datasets.ts';
import { numbered } from '../support/records.ts';
import { chmodTree } from './processes.ts';

const captions = (at) => ({ files: [at('captions.json')], tokenizer: at('vocab.txt') });
const retrieval = (at) => ({ text: at('texts'), textVectors: at('few.npy'), imageVectors: at('six') });

function copy(from, to) {
  cpSync(from, to, { recursive: true });
  chmodTree('u+w', to);
}

const buildIndex = (at, to) => runOperation('index build', { sources: [at('six')], out: to('index') });

/**
 * `input` makes the new output. The old one is made by the same input with `old` laid over it, or else by `prepare`.
 * `resumes` names what a stopped run keeps for the next.
 * `again` is the error of a command that cannot be done twice. `inSteps` marks one whose every rename is complete.
 */
export function writingCases(at, to) {
  const out = to('out');
  const recipe = JSON.stringify({
    formatVersion: 1,
    steps: [
      { operation: 'text build', input: { ...captions(at), out: 'texts' } },
      { operation: 'buckets', input: { text: ['texts'], numBb: 36, maxTokens: 1024, out: 'plan.json' } },
    ],
  });
  const dataset = to('dataset');
  const createDataset = () => runOperation('dataset create', { sources: [at('photos')], out: dataset });
  return {
    'dataset create': { input: { sources: [at('archives/photos.tar')], out }, old: { sources: [at('photos')] } },
    'dataset scan': { input: { dataset, against: at('dataset') }, prepare: createDataset, resumes: 'dataset/.scan' },
    'dataset list': { input: { dataset: at('dataset'), out: to('out.csv') }, old: { limit: 1 } },
    'dataset tag': { input: { dataset, where: "id < 'shapes_000000000004'", add: ['early'] }, prepare: createDataset },
    'dataset attach': { input: { dataset, paths: [at('images'), at('six')] }, prepare: createDataset },
    'dataset detach': {
      input: { dataset, paths: [at('images')] },
      prepare: () => createDataset().then(() => runOperation('dataset attach', { dataset, paths: [at('images')] })),
      again: 'not-found',
    },
    'dataset score': {
      input: { dataset, textVectors: at('six.npy'), imageVectors: at('six') },
      async prepare() {
        const samples = numbered(6, (row) => ({
          id: `s${row}`,
          texts: ['a'],
          photos: [{ name: `shapes_${String(6 - row).padStart(12, '0')}.png` }],
        }));
        await makeDataset(samples, { out: dataset });
      },
    },
    'dataset relink': {
      input: { dataset, from: to('photos'), to: at('photos') },
      async prepare() {
        copy(at('photos'), to('photos'));
        await runOperation('dataset create', { sources: [to('photos')], out: dataset });
      },
      again: 'not-found',
    },
    'dataset export': {
      input: { dataset: at('dataset'), format: 'webdataset', shardSize: 3, out },
      old: { shardSize: 2 },
    },
    'dataset export, as Parquet': {
      input: { dataset: at('dataset'), format: 'parquet', fractions: [0.5, 0.5], out },
      old: { format: 'webdataset' },
    },
    'dataset export, as an imagefolder': {
      input: { dataset: at('dataset'), format: 'imagefolder', top: 'photo_count:50%', metadata: 'parquet', out },
      old: { metadata: 'jsonl' },
    },
    'images build': {
      input: { sources: [at('features')], out },
      old: { sources: [at('features/shapes_000000000001.npz')] },
    },
    'images build, from an archive': {
      input: { sources: [at('archives/images.tar.gz')], out, numBb: 10 },
      old: { sources: [at('features/shapes_000000000001.npz')] },
    },
    'images extract': {
      input: { source: at('photos'), model: at('detector'), out, blockSize: 2 },
      old: { source: at('photos/shapes_000000000001.png') },
      resumes: 'out/.all.blocks',
    },
    'images compression': { input: { source: at('features') }, prepare: () => {} },
    'text build': { input: { ...captions(at), out }, old: { prefix: 'old' } },
    'text export': { input: { text: at('texts'), out }, prepare: () => writeFileSync(out, 'id\r\n') },
    buckets: { input: { text: [at('texts')], numBb: 36, maxTokens: 1024, out }, old: { maxTokens: 2048 } },
    batch: { input: { plan: at('plan.json'), out }, old: { number: 1 } },
    loader: { input: { out: to('out.py') }, prepare: () => writeFileSync(to('out.py'), '# Older\n') },
    'vectors import': { input: { files: [at('few')], out }, old: { files: [at('six')] } },
    'vectors import, appending': {
      input: { files: [at('few')], out, append: true },
      old: { files: [at('six')] },
      again: 'duplicate-key',
    },
    'vectors embed': {
      input: { source: at('texts'), model: at('model'), out, blockSize: 16 },
      old: { source: at('photos') },
      resumes: '.out.blocks',
    },
    'vectors export': {
      input: { store: at('few'), out: to('out.npy') },
      old: { store: at('six') },
    },
    'vectors merge': {
      input: { folder: at('shards_tmp'), out },
      prepare: () => runOperation('vectors import', { files: [at('six')], out }),
    },
    'vectors name': {
      input: { vectors: at('six.npy'), names: at('six.txt'), out },
      old: { vectors: at('few.npy'), names: at('few.txt') },
    },
    'index build': { input: { sources: [at('few')], out }, old: { metric: 'l2' } },
    'index build, in blocks': {
      input: { sources: [at('vectors.npy')], factory: 'IVF4,Flat', blockSize: 200, out },
      old: { factory: undefined, blockSize: undefined },
      resumes: 'out.blocks',
    },
    'index add': {
      input: { index: to('index'), sources: [at('few')] },
      prepare: () => buildIndex(at, to),
      again: 'duplicate-key',
    },
    'index search': {
      input: { index: to('index'), queries: at('few'), out: to('hits.parquet') },
      prepare: () => buildIndex(at, to),
    },
    'index remove': {
      input: { index: to('index'), id: ['shapes_000000000002.npz'] },
      prepare: () => buildIndex(at, to),
      again: 'unknown-key',
    },
    'index rebuild': { input: { index: to('index'), factory: 'HNSW4' }, prepare: () => buildIndex(at, to) },
    'retrieval eval': { input: { ...retrieval(at), out }, old: { metric: 'l2' } },
    'retrieval mine': { input: { ...retrieval(at), negatives: 2, out }, old: { negatives: 1 } },
    'retrieval duplicates': { input: { source: at('few'), threshold: 0.5, out }, old: { threshold: 0.9 } },
    map: { input: { source: at('few'), out }, old: { source: at('six') } },
    'records scan': {
      input: { sources: [at('records')], saveSchema: out },
      old: { sources: [at('records/a.tfrecord')] },
    },
    'records convert': {
      input: { sources: [at('texts')], to: 'tfrecord', recordsPerFile: 16, compression: 'gzip', out },
      old: { recordsPerFile: 8 },
    },
    'records batches': { input: { sources: [at('records/a.tfrecord')], batchSize: 8, out }, old: { batchSize: 4 } },
    partition: { input: { source: at('few'), parts: 2, out }, old: { parts: 3 } },
    neighbourhood: { input: { partitions: at('parts'), nodes: ['1'], out }, old: { nodes: ['2'] } },
    check: {
      input: { paths: [to('texts')], repair: true },
      prepare() {
        copy(at('texts'), to('texts'));
        writeFileSync(to('texts/id2len.json'), '{');
        rmSync(to('texts/txt2img.json'));
      },
      inSteps: true,
    },
    subset: { input: { source: at('images'), count: 3, out }, old: { count: 2 } },
    'subset, of a dataset': {
      input: { source: dataset, count: 3, out },
      prepare: createDataset,
      inSteps: true,
      again: 'output-exists',
    },
    merge: {
      input: { sources: [at('split/part0.db'), at('split/part1.db')], out },
      old: { sources: [at('other split/part0.db'), at('other split/part1.db')] },
    },
    split: { input: { source: at('texts'), parts: 2, out }, old: { parts: 3 } },
    export: { input: { paths: [at('texts'), at('index')], out: to('out.tar') }, old: { title: 'Old' } },
    'export, of a dataset': {
      input: { paths: [at('dataset')], top: 'photo_count:50%', out: to('out.tar') },
      old: { title: 'Old' },
    },
    unpack: { input: { path: at('package.tar'), out }, old: { path: at('other package.tar') } },
    sample: { input: { count: 2, out }, old: { count: 1 } },
    run: {
      input: { recipe: to('recipe.json'), force: false },
      prepare: () => writeFileSync(to('recipe.json'), recipe),
      resumes: '.recipe.json.state',
      inSteps: true,
    },
  };
}

export function readingCases(at) {
  return {
    'images thresholds': { source: at('images') },
    'text preview': { file: at('captions.json') },
    'index estimate': { sources: [at('vectors.npy')] },
    'index search': { index: at('index'), queries: at('few.npy') },
    'index eval': { index: at('index'), queries: at('few.npy') },
    inspect: { path: at('images') },
    diff: { a: at('texts'), b: at('texts') },
    verify: { path: at('package.tar') },
    doctor: {},
  };
}

export const operationOf = (caseName) => caseName.split(',')[0];
export const WRITING_CASES = Object.keys(writingCases(String, String));
