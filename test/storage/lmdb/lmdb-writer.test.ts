import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { writeLmdb, writeSortedLmdb } from '../../../core/storage/lmdb/lmdb-writer.ts';
import { withLmdb } from '../../../core/storage/lmdb/lmdb-reader.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

const digest = (bytes) => createHash('md5').update(bytes).digest('hex');
const entriesOf = (count, keyBytes, sizeOf) =>
  Array.from({ length: count }, (_, index) => {
    const key = digest(String(index)).slice(0, 12).padEnd(keyBytes, 'k');
    return [key, Buffer.alloc(sizeOf(index), key)];
  });

const CASES = {
  'no entry': () => [],
  'one entry': () => entriesOf(1, 7, () => 0),
  'sizes around a node and a page': () =>
    entriesOf(90, 20, (index) => [2000, 4070, 8160][index % 3] + Math.floor(index / 3)),
  'a last branch that would have one child': () => entriesOf(56, 511, () => 1),
  'a deep tree': () => entriesOf(3000, 400, (index) => index),
  'more than is ever on its way to the disk': () => entriesOf(12, 7, (index) => index * 777_777),
  'keys in order': () =>
    entriesOf(20_000, 12, (index) => (index % 700 === 0 ? 5000 : index % 300)).sort(([a], [b]) => (a < b ? -1 : 1)),
  'more small values than may wait': () => entriesOf(35_000, 9, () => 2000),
};

test.for(Object.keys(CASES))('py-lmdb reads, compacts and changes a DB with %s', async (name, context) => {
  const [folder, entries] = [tempFolder(), CASES[name]()];
  await (name.endsWith('in order') ? writeSortedLmdb : writeLmdb)(folder, (writer) =>
    entries.forEach(([key, value]) => writer.put(key, value)),
  );
  const expected = entries.map(([key, value]) => `${key} ${digest(value)}`).sort();
  const ours = withLmdb(folder, (lmdb) =>
    Array.from(lmdb.entries(), (entry) => `${entry.key} ${digest(entry.value())}`),
  );
  expect(ours).toEqual(expected);

  const found = python(context)(
    `
    import hashlib, lmdb
    def listing(env):
        with env.begin() as txn:
            return [f"{key.decode()} {hashlib.md5(txn.get(key)).hexdigest()}" for key in txn.cursor().iternext(values=False)]
    folder, copy = args
    with lmdb.open(folder, map_size=1 << 30, sync=False) as env:
        stat, last_page = env.stat(), env.info()["last_pgno"]
        env.copy(copy, compact=True)
        result = {"read": listing(env), "uncounted": last_page - 1 - stat["branch_pages"] - stat["leaf_pages"] - stat["overflow_pages"]}
        with env.begin(write=True) as txn:
            keys = list(txn.cursor().iternext(values=False))
            for key in keys[::2]:
                txn.put(key, b"x" * 1500)
                txn.put(key[:-1] + b"~", b"y")
            for key in list(txn.cursor().iternext(values=False))[::-1]:
                txn.delete(key)
        result["emptied"] = [value for name, value in env.stat().items() if name != "psize"]
    with lmdb.open(copy, readonly=True) as env:
        result["copied"] = listing(env)
    `,
    [folder, tempFolder()],
  );
  expect(found).toEqual({ read: expected, copied: expected, uncounted: 0, emptied: [0, 0, 0, 0, 0] });
});

test('a key that is put twice is refused', async () => {
  const twice = (writer) => ['a', 'b', 'a'].forEach((key) => writer.put(key, Buffer.alloc(1)));
  await expect(writeLmdb(tempFolder(), twice)).rejects.toThrow('key "a": the key comes twice');
});

test('keys in order give as small a file as any others, and one out of order is refused', async () => {
  const entries = CASES['keys in order']();
  const fill = (writer) => entries.forEach(([key, value]) => writer.put(key, value));
  const sizeBy = async (write, folder = tempFolder()) => {
    await write(folder, fill);
    return withLmdb(folder, (lmdb) => lmdb.fileBytes);
  };
  expect(await sizeBy(writeSortedLmdb)).toBe(await sizeBy(writeLmdb));
  entries.splice(4096, 0, entries[7]);
  await expect(sizeBy(writeSortedLmdb)).rejects.toThrow('out of order');
});

test('keys that are given as bytes are checked', async () => {
  const put = (length) => writeLmdb(tempFolder(), (writer) => writer.put(Buffer.alloc(length, 0xff), Buffer.from('x')));
  await put(511);
  await expect(put(512)).rejects.toMatchObject({ code: 'bad-key', reason: expect.stringContaining('512 bytes') });
  await expect(put(0)).rejects.toMatchObject({ code: 'bad-key', reason: 'the key is empty' });
});
