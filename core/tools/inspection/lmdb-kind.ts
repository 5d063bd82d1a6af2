// An LMDB whose records follow no layout that we know. It comes last, and is also where a damaged one is reported.
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { FACT, type Description, type KindReader } from '../../data/kind.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { isLmdbFolder, isLmdbHead, withLmdb } from '../../storage/lmdb/lmdb-reader.ts';

const KEYS_SHOWN = 5;

export const lmdbKind: KindReader = {
  matches: (path: string): boolean => isLmdbFolder(path) || (isFile(path) && isLmdbHead(readHead(path))),

  describe: (path: string): Description =>
    withLmdb(path, (lmdb) => ({
      kind: 'lmdb',
      title: 'LMDB',
      count: lmdb.entryCount,
      facts: [
        ['Entries', formatCount(lmdb.entryCount)],
        [FACT.size, formatBytes(lmdb.fileBytes)],
        ['First keys', Array.from(lmdb.entries().take(KEYS_SHOWN), ({ key }) => key.toString()).join(', ')],
      ],
    })),

  record(path: string, key: string): unknown {
    const value = withLmdb(path, (lmdb) => lmdb.get(key));
    if (!value) throw new BoxwoodError('unknown-key', 'no such entry', { path, key });
    return { bytes: value.length, base64: value.toString('base64') };
  },
};
