import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withLmdb } from '../../../core/storage/lmdb/lmdb-reader.ts';
import { writeLmdb } from '../../../core/storage/lmdb/lmdb-writer.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

const readAll = (folder) =>
  withLmdb(folder, (lmdb) => Array.from(lmdb.entries(), (entry) => [entry.key.toString(), entry.value().toString()]));

async function write(entries, folder = tempFolder()) {
  await writeLmdb(folder, (writer) => entries.forEach(([key, value]) => writer.put(key, Buffer.from(value))));
  return folder;
}

test('reads a deep tree that py-lmdb wrote, overwrote and deleted from, and creates nothing', (context) => {
  const folder = tempFolder();
  const { depth, entries } = python(context)(
    `
    import lmdb, os, random
    random.seed(1)
    with lmdb.open(args, map_size=1 << 30) as env:
        for _ in range(7):
            with env.begin(write=True) as txn:
                for _ in range(1500):
                    key = f"{random.randrange(6000)}é".ljust(60, "k").encode()
                    if random.random() < 0.2:
                        txn.delete(key)
                    else:
                        txn.put(key, random.choice("abc").encode() * random.choice([0, 9, 300, 2100, 9000]))
        with env.begin() as txn:
            result = {"depth": env.stat()["depth"], "entries": [[k.decode(), v.decode()] for k, v in txn.cursor()]}
    os.remove(args + "/lock.mdb")
    `,
    folder,
  );
  const before = snapshot(folder);
  expect(depth).toBeGreaterThanOrEqual(3);
  expect(readAll(folder)).toEqual(entries);
  withLmdb(folder, (lmdb) => {
    expect(entries.map(([key]) => [key, lmdb.get(key).toString()])).toEqual(entries);
    expect(['', '0', `${entries[9][0]}x`, 'zzz'].map((key) => lmdb.get(key))).toEqual([
      undefined,
      undefined,
      undefined,
      undefined,
    ]);
  });
  expect(snapshot(folder)).toEqual(before);
});

test.for([16384, 32768])('reads the pages of %d bytes that py-lmdb writes on Arm', (pageSize, context) => {
  const folder = tempFolder();
  const { stat, entries } = python(context)(
    `
    import lmdb, struct
    folder, size = args
    with lmdb.open(folder): pass
    # LMDB goes on with the size that an empty DB states.
    meta = bytearray(open(folder + "/data.mdb", "rb").read(152))
    struct.pack_into("<I", meta, 40, size)
    open(folder + "/data.mdb", "wb").write(meta.ljust(size, b"\\0") + (b"\\1" + meta[1:]).ljust(size, b"\\0"))
    entries = [[f"{i:04}", "v" * [0, 300, 5000, size // 2, size + 1][i % 5]] for i in range(200)]
    with lmdb.open(folder, map_size=1 << 30) as env:
        with env.begin(write=True) as txn:
            for key, value in entries: txn.put(key.encode(), value.encode())
        result = {"stat": env.stat(), "entries": entries}
    `,
    [folder, pageSize],
  );
  expect(stat).toMatchObject({ psize: pageSize, depth: 2 });
  expect(readAll(folder)).toEqual(entries);
});

test('py-lmdb reads what we write, in any key order and over several transactions', async (context) => {
  const entries = Array.from({ length: 3000 }, (_, i) => [
    `${(i * 7919) % 3000}-é`,
    'v'.repeat(i % 10 === 0 ? 70_000 : i % 500),
  ]);
  entries.push(['k'.repeat(511), 'longest']);
  const folder = await write(entries);
  expect(readdirSync(folder)).toEqual(['data.mdb']);
  const lengths = python(context)(
    'import uniter_images; result = {k: len(v) for k, v in uniter_images.raw_entries(args).items()}',
    folder,
  );
  expect(lengths).toEqual(Object.fromEntries(entries.map(([key, value]) => [key, value.length])));
});

test('a database grows past 1 GiB', async () => {
  const folder = tempFolder();
  const value = Buffer.alloc(5 << 20);
  await writeLmdb(folder, (writer) => {
    for (let i = 0; i < 220; i++) writer.put(`key${i}`, value.fill(i, 0, 1));
  });
  expect(withLmdb(folder, (lmdb) => [0, 1, 219].map((i) => lmdb.get(`key${i}`)[0]))).toEqual([0, 1, 219]);
});

test('many small entries in no order fit, and writing leaves nothing open', async () => {
  const openFiles = () => readdirSync('/dev/fd').length;
  await write([]);
  const [before, folder] = [openFiles(), tempFolder()];
  await writeLmdb(folder, (writer) => {
    for (let i = 0; i < 400_000; i++) writer.put(`${(i * 7919) % 400_000}`, Buffer.alloc(i % 200));
  });
  expect(openFiles()).toBe(before);
  expect(withLmdb(folder, (lmdb) => [lmdb.entryCount, lmdb.get('7919').length])).toEqual([400_000, 1]);
});

test('an empty database has no entries', async () => {
  const folder = await write([]);
  expect(readAll(folder)).toEqual([]);
  expect(withLmdb(folder, (lmdb) => lmdb.get('a'))).toBeUndefined();
});

test('a key that Python could not read is refused', async () => {
  expect((await failureOf(write([['é'.repeat(256), 'v']]))).message).toContain('512 bytes, and LMDB allows 511');
});

const mixed = Array.from({ length: 400 }, (_, i) => [`key${i}`, 'v'.repeat(i % 50 === 0 ? 5000 : 30)]);

test.each([0, 100, 5000, 20_000])('a file cut to %i bytes is reported as truncated', async (length) => {
  const folder = await write(mixed);
  truncateSync(join(folder, 'data.mdb'), length);
  expect(await failureOf(() => readAll(folder))).toMatchObject({
    code: 'truncated',
    place: { path: join(folder, 'data.mdb') },
  });
});

test('damage to headers gives an error of ours, never a crash or a hang', async () => {
  const path = join(await write(mixed), 'data.mdb');
  const good = readFileSync(path);
  let errors = 0;
  for (const [page, offset, byte] of await fc.sample(
    fc.tuple(fc.nat(good.length / 4096 - 1), fc.nat(160), fc.nat(255)),
    { numRuns: 1500 },
  )) {
    writeFileSync(path, Buffer.from(good).fill(byte, page * 4096 + offset, page * 4096 + offset + 1));
    try {
      readAll(path);
      withLmdb(path, (lmdb) => lmdb.get('key200'));
    } catch (error) {
      expect(error).toMatchObject({ name: 'BoxwoodError', place: { path } });
      errors++;
    }
  }
  expect(errors).toBeGreaterThan(50);
});
