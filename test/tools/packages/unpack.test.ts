import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { sumsText } from '../../../core/tools/manifests/manifest.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { jpegOf, writeFiles } from '../../support/photos.ts';

test('a package is unpacked as it was packed, and its dataset has its photos', async () => {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  await writeFiles(at('photos'), { 'a.jpg': jpegOf(1), 'b.jpg': jpegOf(2) });
  await runOperation('dataset create', { sources: [at('photos')], out: at('pets') });
  await runOperation('export', { paths: [at('pets')], out: at('pets.tar') });
  rmSync(at('photos'), { recursive: true });
  writeFileSync(at('pets.tgz'), gzipSync(readFileSync(at('pets.tar'))));

  const { contents } = await runOperation('unpack', { path: at('pets.tar'), out: at('one') });
  expect(contents).toContainEqual({ path: at('one/pets'), kind: 'dataset' });
  await runOperation('unpack', { path: at('pets.tgz'), out: at('two') });
  expect(snapshot(at('two'))).toEqual(snapshot(at('one')));
  expect((await runOperation('verify', { path: at('two') })).ok).toBe(true);
  renameSync(at('two'), at('moved'));
  await runOperation('dataset scan', { dataset: at('moved/pets'), threads: 1 });
  expect((await runOperation('dataset list', { dataset: at('moved/pets'), where: 'problem IS NULL' })).count).toBe(2);

  await writeFiles(at('site'), { 'manifest.json': '{"name": "mine"}' });
  expect((await failureOf(runOperation('unpack', { path: at('pets.tar'), out: at('site'), force: true }))).code).toBe(
    'output-conflict',
  );
});

/** Its manifest lists each of the members as holding `listed`. */
async function madeUpPackage(path, members, listed) {
  const files = members.map(({ name }) => ({ path: name, bytes: listed.length, sha256: hash('sha256', listed) }));
  const header = { formatVersion: 1, format: 'boxwood-package', createdBy: 'a test', title: 'Odd', datasets: [] };
  const manifest = JSON.stringify({ ...header, files });
  const archive = pack();
  archive.entry({ name: 'top/manifest.json' }, manifest);
  archive.entry(
    { name: 'top/SHA256SUMS' },
    sumsText([{ path: 'manifest.json', sha256: hash('sha256', manifest) }, ...files]),
  );
  for (const member of members) archive.entry({ ...member, name: `top/${member.name}` }, member.type ? undefined : 'x');
  archive.finalize();
  writeFileSync(path, await buffer(archive));
}

test.for([
  ['a path that climbs', [{ name: '../../beside' }], 'x', 'outside the package'],
  ['a link', [{ name: 'up', type: 'symlink', linkname: '..' }, { name: 'up/beside' }], 'x', 'a link'],
  ['a file that is also a folder', [{ name: 'a' }, { name: 'a/b' }], 'x', 'takes this name'],
  ['a changed file', [{ name: 'a' }], 'y', 'SHA-256 differs'],
  ['a file larger than listed', [{ name: 'a' }], '', 'has 1 bytes, not 0'],
])('a package with %s leaves nothing behind', async ([, members, listed, reason]) => {
  const folder = tempFolder();
  const path = join(folder, 'odd.tar');
  await madeUpPackage(path, members, listed);
  mkdirSync(join(folder, 'deep/down'), { recursive: true });
  const error = await failureOf(runOperation('unpack', { path, out: join(folder, 'deep/down/out') }));
  expect(error).toMatchObject({ code: 'corrupt', reason: expect.stringContaining(reason) });
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['deep', 'deep/down', 'odd.tar']);
});
