import { execFileSync } from 'node:child_process';
import { readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { boxwoodJson } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { python } from '../support/python.ts';
import { hiddenIn } from './contents.ts';

const NAMES = {
  'spaces, dots and quotes': (name) => ` ${name} v1.2 "it's" $(x) \`y\` \\ *.`,
  'other scripts': (name) => `${name} данные 数据 بيانات e\u0301 🙂`,
  'a leading dash and a line break': (name) => `./-${name}\n--force`,
  'the most bytes that a name may have': (name) => name.padEnd(255, '_'),
};

test.for(Object.keys(NAMES))('the main job runs on names with %s, and Python reads it', async (kind, context) => {
  const cwd = join(tempFolder(), NAMES[kind]('project'));
  const name = NAMES[kind];
  await runOperation('sample', { out: cwd, count: 4, threads: 1 });
  for (const each of ['features', 'photos', 'captions.json', 'vocab.txt'])
    renameSync(join(cwd, each), join(cwd, name(each)));
  const [images, texts, plan, index, tar] = ['images', 'texts', 'plan', 'index', 'package'].map(name);
  const command = (...words) => boxwoodJson(words, { cwd });

  const { path } = command('images', 'build', name('features'), '--photos', name('photos'), '--out', images);
  command('text', 'build', name('captions.json'), '--tokenizer', name('vocab.txt'), '--images', images, '--out', texts);
  command('buckets', '--text', texts, '--images', images, '--max-tokens', '2048', '--out', plan);
  command('index', 'build', images, '--out', index);
  command('export', images, texts, plan, index, '--out', tar);
  expect(command('verify', tar).ok).toBe(true);
  expect(hiddenIn(cwd)).toEqual([]);

  const unpacked = tempFolder();
  execFileSync('tar', ['-xf', join(cwd, tar), '-C', unpacked]);
  const top = join(unpacked, readdirSync(unpacked)[0]);
  expect(await runOperation('verify', { path: top })).toMatchObject({ ok: true });
  expect(await runOperation('check', { paths: [join(top, images), join(top, texts)] })).toMatchObject({ errors: 0 });
  await runOperation('batch', { plan: join(top, plan) });
  const id = 'shapes_000000000001.npz';
  expect((await runOperation('index search', { index: join(top, index), id })).results[0]).toHaveLength(4);

  const counts = python(context)(
    `
    import faiss, lmdb
    entries = [lmdb.open(path, readonly=True, lock=False).stat()["entries"] for path in args["databases"]]
    result = [*entries, faiss.read_index(args["index"]).ntotal]
    `,
    { databases: [path, join(cwd, texts)], index: join(cwd, index, 'index.faiss') },
  );
  expect(counts).toEqual([5, 20, 4]);
});

test('captions that look like formulas stay as they are in a DB, and stay text in a CSV export', async (context) => {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  const formulas = ['=1+1', '+SUM(A1:A2)', '-2+3', '@A1', '="a","b"'];
  const captions = [...formulas, 'a "café", 1 = 1\nand;=more'];
  await runOperation('sample', { out: at('sample'), count: 1, threads: 1 });
  writeFileSync(
    at('in.csv'),
    `id,image,caption\n${captions.map((text, id) => `${id},a.jpg,"${text.replaceAll('"', '""')}"\n`).join('')}`,
  );
  await runOperation('text build', { files: [at('in.csv')], tokenizer: at('sample/vocab.txt'), out: at('out/texts') });
  for (const [id, caption] of captions.entries()) {
    expect((await runOperation('inspect', { path: at('out/texts'), key: String(id) })).record).toMatchObject({
      caption,
    });
  }

  await runOperation('text export', { text: at('out/texts'), out: at('out.csv') });
  const rows = python(context)(
    'import csv; result = list(csv.reader(open(args, encoding="utf-8-sig", newline="")))',
    at('out.csv'),
  );
  expect(rows.map(([id, , , text]) => [id, text])).toEqual([
    ['id', 'text'],
    ...captions.map((caption, id) => [String(id), id < formulas.length ? `'${caption}` : caption]),
  ]);
  expect(rows[1].slice(1, 3)).toEqual(['a.npz', expect.stringMatching(/^\d+$/)]);
});
