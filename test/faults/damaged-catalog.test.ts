import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { openSqlite } from '../../core/storage/sqlite.ts';
import { CATALOG_FILE } from '../../core/workbench/catalog-file.ts';
import { Catalog } from '../../core/workbench/catalog.ts';
import { tempFolder } from '../support/files.ts';
import { flipped } from './engine.ts';
import { rounds } from './processes.ts';

const item = { path: '/a', name: 'a', kind: 'text-db', title: 'Text DB', count: 3, sources: ['/b'] };
const job = { operation: 'check', input: {}, status: 'done', warnings: [], made: ['/a'], next: [] };

function fill(catalog) {
  catalog.saveItem(item);
  catalog.addJob(job);
  catalog.saveSettings({ theme: 'dark' });
  catalog.setTag('/a', 'odd', ['1', '2'], true);
}

function filledCatalog() {
  const folder = tempFolder();
  const catalog = new Catalog(folder);
  fill(catalog);
  catalog.close();
  return { folder, path: join(folder, CATALOG_FILE) };
}

test('whatever is cut off or flipped, the catalog opens, gives only sound rows and takes new ones', () => {
  const whole = readFileSync(filledCatalog().path);
  const random = new Random(1);
  const used = [...whole.keys()].filter((offset) => whole[offset] || offset % 4096 < 16 || offset < 120);
  let noticed = 0;
  for (let round = 0; round < rounds(100); round++) {
    const [folder, offset, bit] = [tempFolder(), used[random.below(used.length)], random.below(8)];
    writeFileSync(join(folder, CATALOG_FILE), round % 10 ? flipped(whole, offset, bit) : whole.subarray(0, offset));
    const catalog = new Catalog(folder);
    const note = `round ${round}, byte ${offset}, bit ${bit}`;
    if (catalog.notice) noticed++;
    expect(() => [catalog.settings(), catalog.tags('/a'), catalog.items(), catalog.jobs()], note).not.toThrow();
    for (const row of catalog.items()) expect(Object.keys(row), note).toEqual(Object.keys(item));
    for (const row of catalog.jobs()) expect(Object.keys(row), note).toEqual([...Object.keys(job), 'id']);
    expect(() => fill(catalog), note).not.toThrow();
    expect(catalog.item('/a'), note).toEqual(item);
    catalog.close();
  }
  expect(noticed).toBeGreaterThan(10);
});

test('a damaged catalog is set aside, and the tables that can be read are kept', () => {
  const { folder, path } = filledCatalog();
  const db = openSqlite(path);
  const jobsPage = db.prepare(`SELECT rootpage FROM sqlite_schema WHERE name = 'jobs'`).pluck().get();
  db.close();
  const damaged = readFileSync(path).fill(255, (jobsPage - 1) * 4096, jobsPage * 4096);
  writeFileSync(path, damaged);
  const catalog = new Catalog(folder);
  expect(catalog.notice).toContain('damaged');
  expect([catalog.jobs(), catalog.items(), catalog.tags('/a')]).toEqual([
    [],
    [item],
    [{ tag: 'odd', ids: ['1', '2'] }],
  ]);
  catalog.close();
  const aside = readdirSync(folder).find((name) => name.includes('.damaged-'));
  expect(readFileSync(join(folder, aside)).equals(damaged)).toBe(true);
});
