import { spawnSync } from 'node:child_process';
import { lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { loaderCode } from '../../core/data/plans/loader-file.ts';
import { writeHdf5 } from '../../core/formats/bags/hdf5.ts';
import { cacheFolder } from '../../core/setup/places.js';
import { writeVocabulary } from '../support/texts.ts';

export { usersNode } from '../support/bare-machine.ts';

/** For a whole file of tests. Its name has a space, as users' folders do. */
export function sharedFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'boxwood shipping-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Links into a new cache what is slow to make. The bundles are left for the copy under test to make. */
export function borrowCache(home, ...more) {
  const borrowed = [
    'runtime',
    'node',
    'headers',
    'compiler',
    'sqlite',
    'kernels',
    'text',
    'scan',
    'gpu',
    'faiss',
    ...more,
  ];
  for (const piece of readdirSync(cacheFolder())) {
    if (borrowed.includes(/^(.+)-[0-9a-f]{12}$/.exec(piece)?.[1]))
      symlinkSync(join(cacheFolder(), piece), join(home, piece));
  }
  return home;
}

export function succeed([program, ...args], options = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', ...options });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error ?? ''}\n${stdout}${stderr}`);
  return { stdout, stderr };
}

/** Equal lists mean that nothing in the folder was written. */
export function changeTimes(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((path) => `${path} ${lstatSync(path).mtimeMs}`);
}

/** `boxwood` takes arguments, runs them in `folder`, and gives the JSON. */
export function expectSampleRuns(boxwood, folder) {
  boxwood('sample', '--out', 'sample', '--count', '40');
  const { steps } = boxwood('run', 'sample/recipe.json');
  expect(steps.length).toBeGreaterThan(3);
  expect(new Set(steps.map(({ status }) => status))).toEqual(new Set(['done']));
  const [images, index] = ['images build', 'index build'].map(
    (name) => steps.find((step) => step.operation === name).path,
  );
  const id = 'shapes_000000000007.npz';
  expect(boxwood('index', 'search', index, '--id', id).results[0][0].id).toBe(id);

  boxwood('loader', '--out', 'loader.py');
  expect(readFileSync(join(folder, 'loader.py')).equals(loaderCode())).toBe(true);

  // The window takes its picture only once it has drawn the view.
  boxwood('open', images, '--screenshot', 'window.png');
  const picture = readFileSync(join(folder, 'window.png'));
  expect(picture.toString('latin1', 1, 4)).toBe('PNG');
  expect(picture.length).toBeGreaterThan(50_000);
  return { images };
}

/** Formats that the sample does not use, each read by a package of its own. */
export async function expectPackagesLoad(boxwood, folder) {
  await writeHdf5(join(folder, 'a.h5'), { name: 'train', shape: [3, 2], data: new Float32Array(6) });
  expect(boxwood('inspect', 'a.h5')).toMatchObject({ count: 3, dim: 2 });

  writeFileSync(join(folder, 'a.csv'), 'id,caption,image\n1,"a cat, asleep",x.jpg\n2,a dog,y.jpg\n');
  writeVocabulary(join(folder, 'words.txt'));
  expect(boxwood('text', 'build', 'a.csv', '--tokenizer', 'words.txt', '--out', 'csv.db').count).toBe(2);

  writeFileSync(join(folder, 'a.yaml'), 'global_batch_size: 2\n');
  boxwood('records', 'convert', 'csv.db', '--out', 'a.tfrecord');
  boxwood('records', 'scan', 'a.tfrecord', '--save-schema', 'schema.json');
  const batches = [
    'records',
    'batches',
    'a.tfrecord',
    '--schema',
    'schema.json',
    '--config',
    'a.yaml',
    '--out',
    'batches',
  ];
  expect(boxwood(...batches).count).toBe(2);
}
