import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { editEntry, editImage, editJson } from '../../support/damage.ts';
import { makeImageDb } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { makeTextDb } from '../../support/texts.ts';

const check = (paths, options = {}) => runOperation('check', { paths: [paths].flat(), threads: 1, ...options });
const codes = ({ problems }) => problems.map(({ severity, code }) => `${severity} ${code}`);

async function project() {
  const folder = join(tempFolder(), 'project');
  const images = await makeImageDb(folder);
  const text = (await makeTextDb(folder, {}, { images: images.path })).path;
  const [plan, index] = [join(folder, 'plan.json'), join(folder, 'index')];
  await runOperation('buckets', { text: [text], maxTokens: 100, multiple: 2, out: plan });
  await runOperation('index build', { sources: [images.path], out: index, threads: 1 });
  return { folder, images, text, plan, index };
}

test('a text DB and an index warn of an image DB that has changed or is gone, but not of a move', async () => {
  const { folder, images, text, index } = await project();
  const moved = join(tempFolder(), 'moved');
  cpSync(folder, moved, { recursive: true });
  await editImage(images.path, images.keys[0], { conf: undefined });
  expect(codes(await check([text, index]))).toEqual(['warning link-changed', 'warning link-changed']);
  rmSync(images.root, { recursive: true });
  expect(codes(await check([text, index]))).toEqual(['warning link-missing', 'warning link-missing']);
  expect(codes(await check(['text.db', 'index', 'plan.json'].map((name) => join(moved, name))))).toEqual([]);
});

test("links hold after a repair of side files, and so do strangers' files", async () => {
  const { folder, images, text, plan, index } = await project();
  const strangers = [join(text, 'meta.json.bak'), join(text, 'notes.txt'), join(images.path, 'notes.txt')];
  for (const path of strangers) writeFileSync(path, 'mine');
  editJson(join(text, 'meta.json'), (meta) => meta.delete('bert'));
  editJson(join(text, 'id2len.json'), (lengths) => lengths.set('3', 1));
  rmSync(join(images.root, 'nbb_th0.2_max100_min10.json'));
  expect((await check([images.root, text], { repair: true })).repaired).toHaveLength(3);
  expect(strangers.map((path) => readFileSync(path, 'utf8'))).toEqual(['mine', 'mine', 'mine']);
  expect(codes(await check([text, plan, index]))).toEqual([]);
  const moved = join(tempFolder(), 'moved');
  cpSync(folder, moved, { recursive: true });
  rmSync(folder, { recursive: true });
  expect(codes(await check(['text.db', 'plan.json', 'index'].map((name) => join(moved, name))))).toEqual([]);
});

test('a text DB with only the absolute path of its images is held against them', async () => {
  const { images, text } = await project();
  editJson(join(text, 'boxwood.json'), (provenance) => provenance.delete('links'));
  await editEntry(images.path, images.keys[0], () => undefined);
  expect(codes(await check(text))).toEqual(['error missing-image']);
  rmSync(images.root, { recursive: true });
  expect(codes(await check(text))).toEqual(['warning link-missing']);
});

test.each([
  ['stale-plan', ({ text }) => editJson(join(text, 'id2len.json'), (lengths) => lengths.delete('3'))],
  ['plan-lengths', ({ text }) => editJson(join(text, 'id2len.json'), (lengths) => lengths.set('3', 1))],
  [
    'plan-lengths',
    ({ images }) =>
      editJson(join(images.root, 'nbb_th0.2_max100_min10.json'), (counts) => counts.set(images.keys[4], 11)),
  ],
  [
    'plan-image-missing',
    ({ images }) => editEntry(images.path, '__keys__', () => Buffer.from(JSON.stringify(images.keys.slice(1)))),
  ],
  ['not-found', ({ text }) => rmSync(text, { recursive: true })],
])('a plan that its DBs no longer fit gives %s', async (code, change) => {
  const made = await project();
  await change(made);
  expect(codes(await check(made.plan))[0]).toBe(`error ${code}`);
});

test("an unpacked package's plan is held against the package's own DBs, and nothing in it is repaired", async () => {
  const { folder, images, text, plan, index } = await project();
  const elsewhere = tempFolder();
  const { path } = await runOperation('export', {
    paths: [images.root, text, plan, index],
    out: join(elsewhere, 'all.tar'),
  });
  execFileSync('tar', ['xf', path, '-C', elsewhere]);
  const unpacked = join(elsewhere, 'all');
  const whole = await check(unpacked);
  expect([whole.ok, whole.checked.map(({ kind }) => kind).sort()]).toEqual([
    true,
    ['image-db', 'index', 'package', 'plan', 'text-db'],
  ]);
  editJson(join(unpacked, 'text.db/id2len.json'), (lengths) => lengths.delete('3'));
  const before = snapshot(unpacked);
  expect(codes(await check(unpacked, { repair: true }))).toContain('error stale-plan');
  expect((await check(elsewhere, { repair: true })).repaired).toEqual([]);
  expect(snapshot(unpacked)).toEqual(before);
  rmSync(folder, { recursive: true });
  expect(codes(await check(unpacked))).toContain('error stale-plan');
});
