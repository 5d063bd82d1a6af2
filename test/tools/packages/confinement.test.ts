// No member of a tar reaches outside its folder: `verify` fails such a package, and nothing that reads one writes there.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { sumsText } from '../../../core/tools/manifests/manifest.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';

const CONTENT = 'content';

async function tarOf(folder, members) {
  const archive = pack();
  for (const { content = '', ...header } of members) archive.entry(header, content);
  archive.finalize();
  writeFileSync(join(folder, 'set.tar'), await buffer(archive));
  return join(folder, 'set.tar');
}

/** A package whose manifest and sums agree, and list `a.txt` and the `listed` names. */
function packageOf(folder, added, listed = []) {
  const sumOf = (path, content) => ({ path, bytes: content.length, sha256: hash('sha256', content) });
  const files = ['a.txt', ...listed].map((path) => sumOf(path, CONTENT));
  const header = { formatVersion: 1, format: 'boxwood-package', createdBy: '', title: '', datasets: [] };
  const manifest = JSON.stringify({ ...header, files });
  return tarOf(folder, [
    { name: 'set/', type: 'directory' },
    { name: 'set/manifest.json', content: manifest },
    { name: 'set/SHA256SUMS', content: sumsText([sumOf('manifest.json', manifest), ...files]) },
    { name: 'set/a.txt', content: CONTENT },
    ...added.map((member) => (member.type ? member : { content: CONTENT, ...member })),
  ]);
}

test('such a package passes when nothing is added but a listed file', async () => {
  const path = await packageOf(tempFolder(), [{ name: 'set/b..c/d' }], ['b..c/d']);
  expect(await runOperation('verify', { path })).toMatchObject({ ok: true, problems: [] });
});

test.each([
  ['a name with ..', () => [[{ name: 'set/../../b' }], ['../../b']], /outside/],
  ['a name with ..\\', () => [[{ name: 'set/..\\b' }], ['..\\b']], /outside/],
  ['an absolute name', (folder) => [[{ name: join(folder, 'b') }], [join(folder, 'b')]], /outside/],
  ['a listed file beside its folder', () => [[{ name: 'b' }], ['../b']], /outside/],
  ['a lock file beside its folder', () => [[{ name: 'other/lock.mdb' }]], /outside/],
  ['a folder with ..', () => [[{ name: 'set/../../b/', type: 'directory' }]], /outside/],
  ['a symbolic link', () => [[{ name: 'set/b', type: 'symlink', linkname: '..' }]], /link/],
  ['a hard link', () => [[{ name: 'set/b', type: 'link', linkname: '../b' }]], /link/],
  ['a pipe', () => [[{ name: 'set/b', type: 'fifo' }]], /special/],
  ['a second name in a sparse header', () => [[{ name: 'set/b', pax: { 'GNU.sparse.name': 'b' } }], ['b']], /special/],
  ['a file twice', () => [[{ name: 'set/a.txt' }]], /twice/],
  ['a file in two spellings', () => [[{ name: 'set/./a.txt' }], ['./a.txt']], /spelling/],
])('a package with %s fails, and reading it writes nothing', async (_, membersIn, reason) => {
  const top = tempFolder();
  const folder = join(top, 'one/two');
  mkdirSync(folder, { recursive: true });
  const path = await packageOf(folder, ...membersIn(folder));
  const before = snapshot(top);
  const { ok, problems } = await runOperation('verify', { path });
  await runOperation('inspect', { path });
  expect(ok).toBe(false);
  expect(problems[0]).toMatchObject({ code: 'unexpected', message: expect.stringMatching(reason) });
  expect(snapshot(top)).toEqual(before);
});

test('features that are unpacked from a tar stay in their temporary folder', async () => {
  const top = tempFolder();
  const temporary = join(top, 'one/two/tmp');
  mkdirSync(temporary, { recursive: true });
  vi.stubEnv('TMPDIR', temporary);
  onTestFinished(() => vi.unstubAllEnvs());
  const path = await tarOf(top, [
    { name: 'link', type: 'symlink', linkname: top },
    // A DB cannot be read as a stream, so its files are unpacked.
    ...['../..', top, 'link'].map((parent) => ({ name: `${parent}/nbb_a.json`, content: CONTENT })),
    { name: 'coco_val2014_1.npz', content: encodeNpz(Object.entries(featureArrays()), false) },
  ]);
  const seen = new Set();
  const look = () => readdirSync(top, { recursive: true }).forEach((name) => seen.add(name));
  const context = { signal: new AbortController().signal, progress: look, warn: look };
  const input = { sources: [path], out: join(top, 'db'), keepAll: true, skipBad: true, threads: 1 };
  await runOperation('images build', input, context).catch(look);
  look();
  const unpacked = [...seen].filter((name) => name.endsWith('nbb_a.json'));
  expect(unpacked).toHaveLength(3);
  for (const name of unpacked) expect(name).toMatch(/^one\/two\/tmp\/boxwood-[^/]+\//);
});

test.each([
  ['a link to a folder above it', (path) => symlinkSync('.', path), 'bad-value'],
  ['a pipe', (path) => execFileSync('mkfifo', [path]), 'unsupported-format'],
])('export refuses %s', async (_, make, code) => {
  const folder = tempFolder();
  mkdirSync(join(folder, 'notes'));
  make(join(folder, 'notes/odd'));
  const error = await failureOf(runOperation('export', { paths: [join(folder, 'notes')], out: join(folder, 'a.tar') }));
  expect(error).toMatchObject({ code, place: { path: join(folder, 'notes/odd') } });
});
