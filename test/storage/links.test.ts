import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../core/base/context.ts';
import { writeOutput } from '../../core/storage/atomic-output.ts';
import { fingerprintOf } from '../../core/storage/fingerprint.ts';
import { LAYOUTS } from '../../core/storage/layouts.ts';
import { readProvenance, resolveProvenance, writeProvenance } from '../../core/storage/provenance.ts';
import { failureOf } from '../support/errors.ts';
import { tempFolder } from '../support/files.ts';

const writeMap = (path, sources, carried) =>
  writeOutput({ path, force: true, folder: LAYOUTS.map }, silentContext(), (staged) =>
    writeProvenance(staged.path, { kind: 'map', sources, options: { nested: [{ first: sources[0] }] } }, carried),
  );

async function project() {
  const root = tempFolder();
  mkdirSync(join(root, 'a'));
  writeFileSync(join(root, 'a/source.npy'), 'one');
  await writeMap(join(root, 'a/built/map'), [join(root, 'a/source.npy')]);
  const target = (name) => {
    const { sources, links } = resolveProvenance(join(root, name, 'built/map'));
    return links.follow(sources[0]);
  };
  return { at: (name) => join(root, name), target };
}

test('a link tells found, changed and missing apart, whatever the dates', async () => {
  const { at, target } = await project();
  const path = at('a/source.npy');
  expect(readProvenance(at('a/built/map')).links).toMatchObject([{ path, relative: '../../source.npy' }]);
  utimesSync(path, 1, 1);
  expect(target('a')).toEqual({ path, state: 'found' });
  writeFileSync(path, 'two');
  expect(target('a')).toEqual({ path, state: 'changed' });
  rmSync(path);
  expect(target('a')).toEqual({ path, state: 'missing' });
});

test('a link leads beside the output first, and then to the old place', async () => {
  const { at, target } = await project();
  cpSync(at('a'), at('b'), { recursive: true });
  expect(target('b')).toEqual({ path: at('b/source.npy'), state: 'found' });
  expect(resolveProvenance(at('b/built/map')).options).toEqual({ nested: [{ first: at('b/source.npy') }] });
  writeFileSync(at('b/source.npy'), 'two');
  expect(target('b')).toEqual({ path: at('a/source.npy'), state: 'found', changedBeside: at('b/source.npy') });
  rmSync(at('b/source.npy'));
  expect(target('b')).toEqual({ path: at('a/source.npy'), state: 'found' });
});

test('a link that is carried over keeps its fingerprint, after a move too', async () => {
  const { at, target } = await project();
  renameSync(at('a'), at('b'));
  writeFileSync(at('b/source.npy'), 'two');
  const { sources, links } = resolveProvenance(at('b/built/map'));
  await writeMap(at('b/built/map'), sources, links.carried(sources));
  expect(target('b')).toEqual({ path: at('b/source.npy'), state: 'changed' });
  writeFileSync(at('b/source.npy'), 'one');
  expect(target('b').state).toBe('found');
});

test('an output that was rebuilt through a symbolic link to its disk still moves with its source', async () => {
  const { at, target } = await project();
  symlinkSync(at('a'), at('shortcut'));
  await writeMap(at('shortcut/built/map'), [at('shortcut/source.npy')]);
  renameSync(at('a'), at('b'));
  expect(target('b')).toEqual({ path: at('b/source.npy'), state: 'found' });
});

test('an output without links is looked for where it was, and damaged links are named', async () => {
  const { at, target } = await project();
  const stored = { formatVersion: 1, kind: 'map', sources: [at('a/source.npy')], options: {} };
  writeFileSync(at('a/built/map/boxwood.json'), JSON.stringify(stored));
  expect(target('a')).toEqual({ path: at('a/source.npy'), state: 'found' });
  writeFileSync(at('a/built/map/boxwood.json'), JSON.stringify({ ...stored, links: [{ path: 1 }] }));
  expect((await failureOf(() => target('a'))).place).toMatchObject({ field: 'links' });
});

test("a folder's fingerprint follows its files' names and bytes, and not the outputs built into it", async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'a.npy'), 'one');
  symlinkSync(folder, join(folder, 'loop'));
  const first = fingerprintOf(folder);
  await writeMap(join(folder, 'map'), [folder]);
  writeFileSync(join(folder, '.DS_Store'), '');
  expect(fingerprintOf(folder)).toBe(first);
  renameSync(join(folder, 'a.npy'), join(folder, 'b.npy'));
  expect(fingerprintOf(folder)).not.toBe(first);
});

test('a file larger than the budget is sampled from its first byte to its last', () => {
  const path = join(tempFolder(), 'large');
  const printWith = (offset) => (
    writeFileSync(path, Buffer.alloc(1 << 20).fill(1, offset, offset + 1)),
    fingerprintOf(path, 16384)
  );
  expect(new Set([0, (1 << 20) - 1, 5000].map(printWith)).size).toBe(3);
});
