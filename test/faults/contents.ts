import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { openDatasetFile } from '../../core/data/datasets/dataset-file.ts';
import { withLmdb } from '../../core/storage/lmdb/lmdb-reader.ts';

/** A hash of every visible file under a folder, which two runs of one command agree on. */
export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter(
    (name) => !/(^|\/)\.|\.sqlite-journal$/.test(name) && statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(files.sort().map((name) => [name, hashOf(join(folder, name))]));
}

function hashOf(path) {
  const hash = createHash('sha1');
  if (basename(path) === 'data.mdb') {
    withLmdb(path, (lmdb) => lmdb.entries().forEach(({ key, value }) => hash.update(key).update(value())));
  } else if (basename(path) === 'dataset.sqlite') {
    // As the next command sees it, once SQLite has undone what was left half done.
    const db = openDatasetFile(dirname(path), 'read');
    const tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'words' ORDER BY name");
    for (const table of tables.pluck().all()) hash.update(JSON.stringify(db.prepare(`SELECT * FROM ${table}`).all()));
    db.close();
  } else if (basename(path) === 'boxwood.json') {
    hash.update(readFileSync(path, 'utf8').replace(/"msPerQuery": [^,\n]+/g, ''));
  } else if (basename(path) === 'README.md') {
    hash.update(readFileSync(path, 'utf8').replace(/Export [\da-f-]{36}/, ''));
  } else {
    hash.update(readFileSync(path));
  }
  return hash.digest('hex').slice(0, 12);
}

/** The outermost hidden entries under a folder. */
export function hiddenIn(folder) {
  return readdirSync(folder, { recursive: true }).filter((name) => /^([^.][^/]*\/)*\.[^/]*$/.test(name));
}
