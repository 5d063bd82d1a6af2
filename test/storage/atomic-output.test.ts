import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../core/base/context.ts';
import { writeOutput } from '../../core/storage/atomic-output.ts';
import { readProvenance } from '../../core/storage/provenance.ts';
import { clearLeftovers } from '../../core/storage/staging.ts';
import { failureOf } from '../support/errors.ts';
import { snapshot, tempFolder } from '../support/files.ts';

const build = (path, text, spec = {}, after = () => {}, context = silentContext()) =>
  writeOutput(
    { path, force: false, folder: { title: 'data', marker: 'data', entries: ['data'] }, ...spec },
    context,
    async (staged) => {
      writeFileSync(join(staged.path, 'data'), text);
      await after();
    },
  );
const dataIn = (path) => readFileSync(join(path, 'data'), 'utf8');
const fail = () => Promise.reject(new Error('stop'));

test('an output is replaced only with force, and nothing else is left', async () => {
  const folder = tempFolder();
  const out = join(folder, 'out');
  await build(out, 'old');
  expect((await failureOf(build(out, 'new'))).code).toBe('output-exists');
  expect(dataIn(out)).toBe('old');
  await build(out, 'new', { force: true });
  expect(dataIn(out)).toBe('new');
  expect(readdirSync(folder)).toEqual(['out']);
});

test('a failed build of a large file leaves nothing, though its space is freed later', async () => {
  const folder = tempFolder();
  const grow = () => (truncateSync(join(folder, '.out.partial/new/data'), 200 << 20), fail());
  expect((await failureOf(build(join(folder, 'out'), '', {}, grow))).message).toContain('stop');
  expect(readdirSync(folder)).toEqual([]);
});

test('a failed build leaves the old output, and none of the folders made for it', async () => {
  const folder = tempFolder();
  await build(join(folder, 'out'), 'old');
  const before = snapshot(folder);
  await failureOf(build(join(folder, 'out'), 'new', { force: true }, fail));
  await failureOf(build(join(folder, 'a/b/out'), 'new', {}, fail));
  expect(snapshot(folder)).toEqual(before);
});

test('a build cancelled at its very end is not committed', async () => {
  const folder = tempFolder();
  const controller = new AbortController();
  const error = await failureOf(build(join(folder, 'out'), 'x', {}, () => controller.abort(), controller));
  expect(error.code).toBe('cancelled');
  expect(readdirSync(folder)).toEqual([]);
});

test("an empty folder is used; someone else's folder and an input's folder are kept even with force", async () => {
  const folder = tempFolder();
  for (const name of ['empty', 'work']) mkdirSync(join(folder, name));
  writeFileSync(join(folder, 'work/thesis.tex'), '');
  await build(join(folder, 'empty'), 'x');
  expect((await failureOf(build(join(folder, 'work'), 'x', { force: true }))).code).toBe('output-conflict');
  const overSource = build(join(folder, 'empty'), 'y', { force: true, sources: [join(folder, 'empty/data')] });
  expect((await failureOf(overSource)).message).toContain('would destroy the input');
  expect(dataIn(join(folder, 'empty'))).toBe('x');
});

test('a second build of one target is refused while the first runs', async () => {
  const out = join(tempFolder(), 'out');
  let second;
  await build(out, 'first', {}, async () => (second = await failureOf(build(out, 'second'))));
  expect(second.code).toBe('output-busy');
  expect(dataIn(out)).toBe('first');
});

test('an output that a kill left moved aside is put back', async () => {
  const folder = tempFolder();
  await build(join(folder, 'out'), 'old');
  mkdirSync(join(folder, '.out.partial/new'), { recursive: true });
  renameSync(join(folder, 'out'), join(folder, '.out.partial/old'));
  expect((await failureOf(build(join(folder, 'out'), 'new'))).code).toBe('output-exists');
  expect(dataIn(join(folder, 'out'))).toBe('old');
  expect(readdirSync(folder)).toEqual(['out']);
});

test('an output that is a link is rebuilt where it points', async () => {
  const folder = tempFolder();
  await build(join(folder, 'disk/out'), 'old');
  symlinkSync(join(folder, 'disk/out'), join(folder, 'link'));
  await build(join(folder, 'link'), 'new', { force: true });
  expect(lstatSync(join(folder, 'link')).isSymbolicLink()).toBe(true);
  expect(dataIn(join(folder, 'disk/out'))).toBe('new');
});

test('a boxwood.json from a later version is refused by name', async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'boxwood.json'), '{"formatVersion": 99}');
  expect(await failureOf(() => readProvenance(folder))).toMatchObject({
    code: 'newer-format',
    place: { path: join(folder, 'boxwood.json') },
  });
});

test("a file in the place of the output's folder is named as the cause", async () => {
  const file = join(tempFolder(), 'img_db');
  writeFileSync(file, 'mine');
  expect((await failureOf(build(join(file, 'all'), 'new'))).message).toContain('img_db: this is a file');
});

const NESTED = { title: 'parts', marker: 'list', entries: ['list', { folder: /^part\d$/, holds: ['rows'] }] };
const buildParts = (path, count, text) =>
  writeOutput({ path, force: true, folder: NESTED }, silentContext(), (staged) => {
    writeFileSync(join(staged.path, 'list'), text);
    for (let part = 0; part < count; part++) {
      mkdirSync(join(staged.path, `part${part}`));
      writeFileSync(join(staged.path, `part${part}/rows`), text);
    }
  });
const filesIn = (folder) => Object.keys(snapshot(folder)).filter((name) => lstatSync(join(folder, name)).isFile());

test("only an output's own entries are replaced, at any depth, and the folder itself stays", async () => {
  const out = join(tempFolder(), 'out');
  await buildParts(out, 4, 'old');
  for (const name of ['notes.txt', '.git', 'part0/log', 'part2/log']) writeFileSync(join(out, name), name);
  const { ino } = lstatSync(out);
  await buildParts(out, 2, 'new');
  expect(filesIn(out)).toEqual(['.git', 'list', 'notes.txt', 'part0/log', 'part0/rows', 'part1/rows', 'part2/log']);
  expect(readFileSync(join(out, 'part0/rows'), 'utf8')).toBe('new');
  expect(lstatSync(out).ino).toBe(ino);
});

test("a stranger's file with a name that the new output needs is kept, with the old output", async () => {
  const folder = tempFolder();
  await buildParts(join(folder, 'out'), 1, 'old');
  writeFileSync(join(folder, 'out/part1'), 'mine');
  const before = snapshot(folder);
  expect((await failureOf(buildParts(join(folder, 'out'), 2, 'new'))).message).toContain('needs the name part1');
  expect(snapshot(folder)).toEqual(before);
});

test.for([
  ['while the old entries left is undone', 'withdrawn', 'old'],
  ['while the new entries arrived is finished', 'placing', 'new'],
])('an exchange that a power cut stopped %s', async ([, phase, expected]) => {
  const folder = tempFolder();
  const out = join(folder, 'out');
  await buildParts(out, 1, expected);
  writeFileSync(join(out, 'notes.txt'), 'mine');
  const before = snapshot(folder);
  for (const name of new Set(['withdrawn', phase])) mkdirSync(join(folder, '.out.partial', name), { recursive: true });
  if (phase === 'placing') writeFileSync(join(folder, '.out.partial/withdrawn/list'), 'old');
  renameSync(join(out, 'list'), join(folder, '.out.partial', phase, 'list'));
  clearLeftovers(out);
  expect(snapshot(folder)).toEqual(before);
});

test('a build that writes what its layout does not list fails, since that could never be replaced', async () => {
  const out = join(tempFolder(), 'out');
  expect((await failureOf(build(out, 'x', { folder: NESTED }))).message).toContain('data is not in the layout');
});
