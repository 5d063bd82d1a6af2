import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { withLmdb } from '../../core/storage/lmdb/lmdb-reader.ts';

/** A hash of every visible file under a folder, which two runs of one command agree on. */
export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter(
    (name) => !/(^|\/)\./.test(name) && statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(files.sort().map((name) => [name, hashOf(join(folder, name))]));
}

function hashOf(path) {
  const hash = createHash('sha1');
  if (basename(path) === 'data.mdb') {
    withLmdb(path, (lmdb) => lmdb.entries().forEach(({ key, value }) => hash.update(key).update(value())));
  } else if (basename(path) === 'boxwood.json') {
    hash.update(readFileSync(path, 'utf8').replace(/"msPerQuery": [^,\n]+/g, ''));
  } else {
    hash.update(readFileSync(path));
  }
  return hash.digest('hex').slice(0, 12);
}

/** The outermost hidden entries under a folder. */
export function hiddenIn(folder) {
  return readdirSync(folder, { recursive: true }).filter((name) => /^([^.][^/]*\/)*\.[^/]*$/.test(name));
}
