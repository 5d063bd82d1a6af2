// An LMDB whose records follow no layout that we know. It comes last, and is also where a damaged one is reported.
import { BoxwoodError } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { FACT, type Description, type KindReader } from '../../data/kind.ts';
import { isLmdb, withLmdb } from '../../storage/lmdb/lmdb-reader.ts';

const KEYS_SHOWN = 5;

export const lmdbKind: KindReader = {
  matches: isLmdb,

  describe: (path: string): Description =>
    withLmdb(path, (lmdb) => {
      const named = lmdb.namedDatabases();
      const count = named.reduce((sum, each) => sum + each.count, lmdb.entryCount - named.length);
      const keys = lmdb
        .entries()
        .map(({ key }) => key.toString())
        .filter((key) => !named.some(({ name }) => name === key));
      const facts: Description['facts'] = [
        ['Entries', formatCount(count)],
        [FACT.size, formatBytes(lmdb.fileBytes)],
        ['Named databases', named.map((each) => `${each.name} (${formatCount(each.count)})`).join(', ')],
        ['First keys', Array.from(keys.take(KEYS_SHOWN)).join(', ')],
      ];
      return { kind: 'lmdb', title: 'LMDB', count, facts: facts.filter(([, text]) => text) };
    }),

  record(path: string, key: string): unknown {
    // The key may well be in a named database.
    const value = withLmdb(path, (lmdb) => lmdb.get(key) ?? lmdb.refuseNamedDatabases());
    if (!value) throw new BoxwoodError('unknown-key', 'no such entry', { path, key });
    return { bytes: value.length, base64: value.toString('base64') };
  },
};
