// One small dataset of every kind, for the commands under test to read.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { floats, ints, numbered, texts, writeRecords } from '../support/records.ts';
import { writeTinyClip } from '../support/tiny-clip.ts';
import { writeTinyDetr } from '../support/tiny-detectors.ts';
import { clusteredMatrix, writeNpy } from '../support/vectors.ts';
import { chmodTree } from './processes.ts';

/** Every path of these tests lies under this name, so each command also shows that it copes with one. */
export const AWKWARD = `my "data" v1.2 [Bob's] $HOME; данные 数据 بيانات 🙂 100%#?*`;

/** Returns a function from a name to its path. The files are write-protected. */
export function sharedSources() {
  let root;
  const at = (...names) => join(root, AWKWARD, ...names);
  beforeAll(async () => {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'boxwood-test-')));
    await writeSources(at);
    chmodTree('a-w', at());
  });
  afterAll(() => {
    chmodTree('u+w', root);
    rmSync(root, { recursive: true });
  });
  return at;
}

async function writeSources(at) {
  await runOperation('sample', { out: at(), count: 6, threads: 1 });
  await runOperation('images build', { sources: [at('features')], out: at('images'), threads: 1 });
  const captions = { files: [at('captions.json')], tokenizer: at('vocab.txt'), images: at('images') };
  await runOperation('text build', { ...captions, out: at('texts'), threads: 1 });
  for (const [name, seed] of [
    ['split', 1],
    ['other split', 2],
  ]) {
    await runOperation('split', { source: at('texts'), parts: 2, seed, out: at(name) });
  }
  await runOperation('buckets', { text: [at('texts')], images: [at('images')], maxTokens: 512, out: at('plan.json') });

  writeNpy(at('vectors.npy'), clusteredMatrix(400, 8));
  writeNpy(at('few.npy'), clusteredMatrix(30, 8, 2));
  writeNpy(at('six.npy'), clusteredMatrix(6, 8, 3));
  writeFileSync(at('few.txt'), numbered(30, (row) => `few ${row}\n`).join(''));
  writeFileSync(at('six.txt'), numbered(6, (row) => `shapes_${String(row + 1).padStart(12, '0')}.npz\n`).join(''));
  for (const name of ['few', 'six']) {
    await runOperation('vectors import', { files: [at(`${name}.npy`)], ids: at(`${name}.txt`), out: at(name) });
  }
  await runOperation('vectors export', { store: at('vectors.npy'), shards: 2, out: at('shards.pkl') });
  await runOperation('index build', { sources: [at('vectors.npy')], out: at('index') });
  await runOperation('partition', { source: at('vectors.npy'), index: at('index'), parts: 2, out: at('parts') });
  await runOperation('export', { paths: [at('texts')], out: at('package.tar') });
  await runOperation('export', { paths: [at('few')], out: at('other package.tar') });

  const record = (row) => ({ id: texts(`r${row}`), label: ints(row % 2), embedding: floats(row, 1, 2) });
  writeRecords(at('records/a.tfrecord'), numbered(20, record));
  writeRecords(
    at('records/b.tfrecord.gz'),
    numbered(20, (row) => ({ ...record(row + 20), extra: ints(row) })),
  );
  writeTinyClip(at('model'));
  writeTinyDetr(at('detector'));
  mkdirSync(at('archives'));
  execFileSync('tar', ['-czf', at('archives/images.tar.gz'), '-C', at(), 'images']);
  execFileSync('tar', ['-cf', at('archives/photos.tar'), '-C', at(), 'photos']);
  await runOperation('dataset create', { sources: [at('photos')], out: at('dataset') });
}
