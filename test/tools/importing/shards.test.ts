import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { pyFloat } from '../../../core/formats/json/python-json.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { created } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';

/** A member holds its own name, unless it is given as `[name, content]`. */
async function shardOf(members, path = join(tempFolder(), 'shard.tar')) {
  const tar = pack();
  for (const [name, content = name] of members.map((member) => [member].flat())) tar.entry({ name }, content);
  tar.finalize();
  writeFileSync(path, await buffer(tar));
  return path;
}

const outline = ({ samples }) => samples.map(({ id, photos, texts }) => [id, ...photos, ...texts].join(' '));
const sha = (text) => createHash('sha256').update(text, 'latin1').digest('hex');

const WALK = `
  import hashlib, webdataset
  result = [
    [s["__key__"], hashlib.sha256(s["jpg"]).hexdigest(), [s["txt"].decode()] if "txt" in s else [], json.loads(s.get("json", "{}"))]
    for s in webdataset.WebDataset(args, shardshuffle=False)
  ]`;

async function expectAsInPython(context, folder) {
  const expected = python(context)(
    WALK,
    readdirSync(folder)
      .sort()
      .map((name) => join(folder, name)),
  );
  const { samples } = await created([folder]);
  const found = samples.map(({ id, photos, texts, fields: { original_id, ...fields } }) => [
    original_id ?? id,
    sha(photos[0]),
    texts,
    fields,
  ]);
  expect(found).toEqual(expected);
  expect(await runOperation('inspect', { path: folder })).toMatchObject({ kind: 'samples', count: expected.length });
}

test.for(['cc12m', 'dalle2', 'photos-only'])('the real shards %s give what webdataset does', (name, context) =>
  expectAsInPython(context, realData(context, 'webdataset-shards', name)),
);

test("shards from Python's writers give what it reads", async (context) => {
  const folder = tempFolder();
  python(context)(
    `
    import io, tarfile, webdataset
    with webdataset.ShardWriter(args + "/%02d.tar", maxcount=2, verbose=0) as writer:
      for n, key in enumerate(["a", "é/ü", "d.x/" + "long" * 60, "e", "f"]):
        writer.write({"__key__": key, "jpg": bytes(range(n, 256)) * n, "txt": "猫 %d\\n" % n, "json": {"n": n, "x": n + 0.5}})
    for name, layout in [("gnu", tarfile.GNU_FORMAT), ("ustar", tarfile.USTAR_FORMAT)]:
      with tarfile.open(f"{args}/{name}.tar", "w", format=layout) as tar:
        for field, data in [("JPG", b"photo"), ("json", b'{"n": 1, "x": 0.5}')]:
          info = tarfile.TarInfo(name * 20 + "/" + "b" * 80 + "." + field)
          info.size = len(data)
          tar.addfile(info, io.BytesIO(data))`,
    folder,
  );
  await expectAsInPython(context, folder);
});

test.each([
  ['members that are not adjacent', 'a.jpg b.txt b.jpg a.txt', ['a a.jpg a.txt', 'b b.jpg b.txt'], /not adjacent/],
  [
    'a key that comes again',
    'a.jpg a.txt b.jpg a.jpg',
    ['a a.jpg a.txt', 'b b.jpg', 'a~2 a.jpg'],
    /taken by an earlier/,
  ],
  [
    'ids with dots',
    'a.rf.1.jpg a.rf.2.jpg a.rf.1.txt a.rf.2.txt',
    ['a.rf.1 a.rf.1.jpg a.rf.1.txt', 'a.rf.2 a.rf.2.jpg a.rf.2.txt'],
    /has a dot/,
  ],
  ['photos named by dates', '2020.01.jpg 2020.02.jpg', ['2020.01 2020.01.jpg', '2020.02 2020.02.jpg'], /has a dot/],
  ['a mask', 'a.jpg a.seg.png a.txt b.jpg b.txt', ['a a.jpg a.seg.png a.txt', 'b b.jpg b.txt']],
  ['two views', 'a.0.jpg a.1.jpg b.0.jpg b.1.jpg', ['a a.0.jpg a.1.jpg', 'b b.0.jpg b.1.jpg']],
  ['a text named after its photo', 'a.jpg a.jpg.txt', ['a a.jpg a.jpg.txt']],
  ['side files of macOS', './d/._a.jpg ./d/a.jpg ./d/._a.txt ./d/a.txt __MACOSX/x.jpg', ['d/a ./d/a.jpg ./d/a.txt']],
  ['a name with no dot', 'README a.jpg', ['a a.jpg'], /README/],
])('%s', async (_, names, expected, warning?) => {
  const shard = await shardOf(names.split(' '));
  const zipped = join(tempFolder(), 'zipped.tar');
  writeFileSync(zipped, gzipSync(readFileSync(shard)));
  for (const source of [shard, zipped]) {
    const made = await created([source]);
    expect(outline(made)).toEqual(expected);
    expect(made.warnings).toEqual(warning ? [expect.stringMatching(warning)] : []);
  }
});

test('numbered photos under a few keys are samples of their own', async () => {
  const names = ['cat', 'dog'].flatMap((pet) => Array.from({ length: 20 }, (_, number) => `${pet}.${number}.jpg`));
  expect((await created([await shardOf(names)])).samples).toHaveLength(40);
});

test('fields keep their types across threads, and shards give their split', async () => {
  const folder = tempFolder();
  const members = ['a.jpg', ['a.cls', '3'], ['a.json', '{"x": 1.0, "list": [2.0], "big": 9007199254740993}'], 'a.npy'];
  for (const split of ['train', 'test']) {
    mkdirSync(join(folder, split));
    await shardOf(members, join(folder, split, '0.tar'));
  }
  const { samples } = await created([join(folder, '{train,test}/*.tar')], { threads: 2 });
  const fields = { cls: 3, x: pyFloat(1), list: [pyFloat(2)], big: 9007199254740993n };
  expect(samples).toMatchObject(
    ['train', 'test'].map((split) => ({ extras: ['a.npy'], fields: { ...fields, split } })),
  );
});

test.each([
  ['inside a member', (path) => truncateSync(path, 3 * 1024 + 514)],
  ['between members', (path) => truncateSync(path, 3 * 1024)],
  ['and filled with zeros', (path) => [3 * 1024, 4 << 20].forEach((size) => truncateSync(path, size))],
])('a tar cut %s is named, or gives its whole samples', async (_, cut) => {
  const shard = await shardOf('a.jpg a.txt b.jpg b.txt'.split(' '));
  cut(shard);
  expect(await failureOf(created([shard]))).toMatchObject({ code: 'truncated', place: { path: shard } });
  const made = await created([shard], { skipBad: true });
  expect(outline(made)).toEqual(['a a.jpg a.txt']);
  expect(made.result).toMatchObject({ skipped: [{ code: 'truncated' }], leftOut: [{ names: ['b.*'] }] });
});

test('a shard that is no tar, and a member that comes twice, are named', async () => {
  const folder = tempFolder();
  await shardOf('a.jpg a.jpg b.jpg'.split(' '), join(folder, '0.tar'));
  writeFileSync(join(folder, '1.tar'), 'version https://git-lfs.github.com/spec/v1\n');
  writeFileSync(join(folder, '2.tar'), Buffer.alloc(10240));
  const made = await created([folder], { skipBad: true });
  expect(outline(made)).toEqual(['b b.jpg']);
  expect(made.result.skipped.map(({ reason }) => reason).join()).toMatch(/^(?=.*a.jpg twice)(?=.*Git LFS pointer)/);
  expect(made.result.skipped).toHaveLength(2);
});
