import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { boxwood } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

const DATA = 'img_db/feat_th0.2_max100_min10/data.mdb';
const verify = (path) => runOperation('verify', { path });

async function exported(options = {}) {
  const folder = tempFolder();
  const { path } = await makeImageDb(folder);
  writeFileSync(join(folder, 'NOTES.txt'), 'notes');
  const tar = join(folder, 'set.tar');
  await runOperation('export', { paths: [path, join(folder, 'NOTES.txt')], out: tar, ...options });
  return { folder, tar };
}

function unpack(tar) {
  const folder = tempFolder();
  execFileSync('tar', ['-xf', tar, '-C', folder]);
  return join(folder, 'set');
}

test('a package unpacks with tar, passes sha256sum, and holds a DB that opens', async () => {
  const { tar } = await exported();
  const unpacked = unpack(tar);
  const checked = execFileSync('sha256sum', ['-c', 'SHA256SUMS'], { cwd: unpacked, encoding: 'utf8' });
  expect(checked).toContain(`${DATA}: OK`);
  expect(checked).toContain('img_db/nbb_th0.2_max100_min10.json: OK');
  expect(await runOperation('inspect', { path: join(unpacked, 'img_db') })).toMatchObject({
    kind: 'image-db',
    count: 5,
  });
  for (const path of [tar, unpacked, join(unpacked, '..')]) {
    expect(await verify(path)).toMatchObject({ ok: true, count: 6, problems: [] });
    expect((await runOperation('inspect', { path })).datasets).toMatchObject([
      { kind: 'image-db', count: 5 },
      { kind: 'other' },
    ]);
  }
});

test('LMDBs are compacted, and keep every entry', async (context) => {
  const folder = tempFolder();
  const run = python(context);
  run(
    `
    import lmdb
    with lmdb.open(args, map_size=1 << 28) as env:
        for keep in (3000, 300):
            with env.begin(write=True) as txn:
                for i in range(3000):
                    txn.put(b"%d" % i, b"%d" % i * 100) if i < keep else txn.delete(b"%d" % i)
    `,
    join(folder, 'holes.db'),
  );
  const before = snapshot(join(folder, 'holes.db'));
  await runOperation('export', { paths: [join(folder, 'holes.db')], out: join(folder, 'set.tar') });
  const copy = join(unpack(join(folder, 'set.tar')), 'holes.db');
  expect(Object.keys(snapshot(copy))).toEqual(['data.mdb']);
  expect(statSync(join(copy, 'data.mdb')).size).toBeLessThan(statSync(join(folder, 'holes.db/data.mdb')).size / 5);
  const code = 'from uniter_images import *; a, b = map(raw_entries, args); result = [len(a), a == b]';
  expect(run(code, [copy, join(folder, 'holes.db')])).toEqual([300, true]);
  expect(snapshot(join(folder, 'holes.db'))).toEqual(before);
});

test('the same contents give the same bytes, and gzip on top still verifies', async () => {
  const { folder, tar } = await exported();
  const first = readFileSync(tar);
  const paths = [join(folder, 'img_db/feat_th0.2_max100_min10'), join(folder, 'NOTES.txt')];
  await runOperation('export', { paths, out: tar, force: true });
  expect(first.equals(readFileSync(tar))).toBe(true);
  writeFileSync(`${tar}.gz`, gzipSync(first));
  expect((await verify(`${tar}.gz`)).ok).toBe(true);
});

test('folders of one name, long names and odd characters all survive', async () => {
  const folder = tempFolder();
  const name = `数据 "x" \\ ${'long'.repeat(40)}`;
  for (const parent of ['a', 'b']) {
    mkdirSync(join(folder, parent, 'coco'), { recursive: true });
    writeFileSync(join(folder, parent, 'coco', name), parent);
  }
  await runOperation('export', {
    paths: [join(folder, 'a/coco'), join(folder, 'b/coco')],
    out: join(folder, 'set.tar'),
  });
  const unpacked = unpack(join(folder, 'set.tar'));
  expect(['coco', 'b-coco'].map((top) => readFileSync(join(unpacked, top, name), 'utf8'))).toEqual(['a', 'b']);
  execFileSync('sha256sum', ['-c', 'SHA256SUMS'], { cwd: unpacked });
  expect((await verify(join(folder, 'set.tar'))).ok).toBe(true);
});

test("the card describes the contents, keeps a title as text, and has none of the author's paths", async () => {
  const { folder, tar } = await exported({ title: '<b>x</b> | [y](z)', license: 'CC-BY-4.0' });
  const card = readFileSync(join(unpack(tar), 'README.md'), 'utf8');
  expect(card).toContain('# \\<b\\>x\\</b\\> \\| \\[y\\](z)');
  expect(card).toContain('Licence: CC-BY-4.0');
  expect(card).toContain('| img_db/feat_th0.2_max100_min10 | Image DB | 5 |');
  expect(card).not.toContain(folder);
});

function flipByte(path, position) {
  const bytes = readFileSync(path);
  bytes[position(bytes)] ^= 1;
  writeFileSync(path, bytes);
}

test.each([
  ['changed', DATA, (root) => flipByte(join(root, DATA), (bytes) => bytes.length - 1)],
  ['changed', 'README.md', (root) => appendFileSync(join(root, 'README.md'), '!')],
  ['changed', 'manifest.json', (root) => flipByte(join(root, 'manifest.json'), (bytes) => bytes.indexOf('"set"') + 1)],
  ['missing', 'NOTES.txt', (root) => rmSync(join(root, 'NOTES.txt'))],
  ['unexpected', 'img_db/extra', (root) => writeFileSync(join(root, 'img_db/extra'), '')],
  ['unexpected', 'link', (root) => symlinkSync('NOTES.txt', join(root, 'link'))],
])('verify finds a %s %s, unpacked and packed again', async (code, path, tamper) => {
  const root = unpack((await exported()).tar);
  tamper(root);
  const repacked = join(tempFolder(), 'again.tar');
  execFileSync('tar', ['-cf', repacked, '-C', root, '.']);
  for (const target of [root, repacked])
    expect(await verify(target)).toMatchObject({ ok: false, problems: [{ code, path }] });
});

test('the lock file that training leaves is no difference', async () => {
  const root = unpack((await exported()).tar);
  writeFileSync(join(root, DATA, '../lock.mdb'), '');
  expect((await verify(root)).ok).toBe(true);
});

test('a truncated tar fails with exit status 1', async () => {
  const { tar } = await exported();
  truncateSync(tar, 12_000);
  const { status, stdout } = boxwood(['verify', tar, '--json']);
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    ok: false,
    problems: expect.arrayContaining([expect.objectContaining({ code: 'damaged' })]),
  });
});

test('a damaged DB is not packed, and the earlier package stays', async () => {
  const { folder, tar } = await exported();
  flipByte(join(folder, DATA), () => 2 * 4096);
  const before = snapshot(folder);
  const error = await failureOf(runOperation('export', { paths: [join(folder, 'img_db')], out: tar, force: true }));
  expect(error).toMatchObject({ code: 'corrupt', place: { path: join(folder, DATA) } });
  expect(snapshot(folder)).toEqual(before);
});
