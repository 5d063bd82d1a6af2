// Files that people keep in and around an index's folders.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { boxwood } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { indexBench } from '../../support/indexes.ts';
import { python } from '../../support/python.ts';

const BLOCKS = { factory: 'IVF8,Flat', nprobe: 2, blockSize: 200 };

/** Gives a check that they are all unchanged. */
function plant(folder, names) {
  for (const name of names) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), name);
  }
  return () => expect(names.map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(names);
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()).length;

test('a finished build removes its blocks, and nothing else', async () => {
  const { folder, build } = indexBench(600);
  await build({ ...BLOCKS, phase: 'encode' });
  const names = ['notes.txt', '.git/HEAD', 'trained/notes.txt', 'add_codes/mine.hdf5', 'add_codes/old/000-200.hdf5'];
  const survive = plant(join(folder, 'index.blocks'), names);
  expect((await build(BLOCKS)).blocks).toMatchObject({ encoded: 0, missing: 0 });
  survive();
  expect(filesIn(join(folder, 'index.blocks'))).toBe(names.length);
});

test('starting again with --force keeps them too', async () => {
  const { folder, build } = indexBench(600);
  await build({ ...BLOCKS, phase: 'encode' });
  const survive = plant(join(folder, 'index.blocks'), ['.env', 'add_codes/notes.txt']);
  expect((await build({ ...BLOCKS, blockSize: 300, force: true })).blocks.encoded).toBe(2);
  survive();
  expect(filesIn(join(folder, 'index.blocks'))).toBe(2);
});

test.for(['add_codes/0000-0200.hdf5', 'trained/plan.json', 'trained/model.pt'])(
  "someone's own OUT.blocks, with %s, is refused",
  async (name) => {
    const { folder, build } = indexBench(600);
    const survive = plant(join(folder, 'index.blocks'), [name]);
    expect((await failureOf(build({ ...BLOCKS, force: true }))).code).toBe('output-conflict');
    survive();
  },
);

test.for([[], ['--factory', 'IVF8,Flat', '--block-size', '200']])(
  "--out . --force replaces Python's index.faiss in a home folder, and nothing else %#",
  (flags, context) => {
    const { source } = indexBench(600);
    const home = join(tempFolder(), 'home');
    const survive = plant(home, ['.bashrc', '.ssh/config', 'thesis/draft.tex', 'ids.txt']);
    python(context)('import faiss\nfaiss.write_index(faiss.IndexFlatL2(4), args)', join(home, 'index.faiss'));
    expect(boxwood(['index', 'build', source, '--out', '.', '--force', ...flags], { cwd: home }).status).toBe(0);
    survive();
    expect(JSON.parse(boxwood(['inspect', home, '--json']).stdout).count).toBe(600);
    expect(existsSync(`${home}.blocks`)).toBe(false);
  },
);
