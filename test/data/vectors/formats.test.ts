import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { readAll } from '../../support/read-vectors.ts';

const GRID = [
  [0.5, -1, 2],
  [3, 4.25, 5],
];
const BIG = ['9007199254740993', '7'];

function textFile(content) {
  const path = join(tempFolder(), 'file');
  writeFileSync(path, content);
  return path;
}

test('every container that Python writes gives the same vectors and ids, and a cut one is an error', async (context) => {
  const folder = tempFolder();
  python(context)(
    `
    import os, pickle, h5py, numpy as np, pandas as pd, safetensors.numpy as st
    os.chdir(args["folder"])
    x, ids = np.array(args["grid"], "f4"), np.array([2**53 + 1, 7])
    def dump(name, value, protocol=4): open(name, "wb").write(pickle.dumps(value, protocol))
    np.savez("id-stored.npz", x=x, ids=ids)
    np.savez_compressed("id-deflated.npz", embeddings=np.asfortranarray(x), other=x + 1, ids=ids.astype(str))
    np.savez_compressed("deflated.npz", x.astype(">f8"))
    open("fvecs", "wb").write(b"".join(np.int32(3).tobytes() + row.tobytes() for row in x))
    open("a.fbin", "wb").write(np.array([2, 3], "u4").tobytes() + x.tobytes())
    with h5py.File("hdf5", "w") as f: f["test"] = x[:1]; f["train"] = x; f["neighbors"] = [[1, 0]]
    with h5py.File("id-hdf5", "w") as f: f["g/x"] = x.astype("f2"); f["ids"] = ids
    st.save_file({"w": x.astype("f2"), "ids": ids}, "id-safetensors")
    pd.DataFrame({"id": ids, "v": list(x), "note": ["a", "b"]}).to_parquet("id-parquet", row_group_size=1)
    dump("array", x, 5)
    dump("lists", x.tolist())
    dump("id-tevatron", (x, ids.tolist()))
    dump("id-dpr", [(str(i), row) for i, row in zip(ids, x)])
    dump("id-dict", dict(zip(ids.tolist(), x)), 2)
    dump("id-megatron", {"embed_data": dict(zip(ids, x.astype("f2")))})
    open("id-word2vec", "wb").write(b"2 3\\n" + b"".join(b"%d %s\\n" % (i, row.tobytes()) for i, row in zip(ids, x)))`,
    { folder, grid: GRID },
  );
  const withIds = 'stored.npz deflated.npz hdf5 safetensors parquet tevatron dpr dict megatron word2vec'.split(' ');
  for (const name of [
    ...'deflated.npz fvecs a.fbin hdf5 array lists'.split(' '),
    ...withIds.map((each) => `id-${each}`),
  ]) {
    const path = join(folder, name);
    expect(await readAll(path), name).toMatchObject({ rows: GRID, ids: name.startsWith('id-') ? BIG : ['0', '1'] });
    expect(await runOperation('inspect', { path }), name).toMatchObject({ kind: 'vectors', count: 2, dim: 3 });
    writeFileSync(path, readFileSync(path).subarray(0, -5));
    expect((await failureOf(readAll(path))).code, name).toMatch(/truncated|unknown-format/);
  }
});

test('the real files have the values that Python reads', async (context) => {
  const root = realData(context);
  const expected = python(context)(
    `
    import glob, hashlib, os, pickle, zipfile, numpy as np, pandas as pd
    os.chdir(args)
    def vecs(name, kind):
        words = np.fromfile(name, "i4")
        return words.reshape(-1, words[0] + 1)[:, 1:].copy().view(kind)
    found = {name: np.load(name) for name in glob.glob("clip-text-detic/*.npy") + glob.glob("laion-aesthetic/*.npy")}
    found |= {name: vecs(name, name[-5] + "4") for name in glob.glob("siftsmall-fvecs/*vecs")}
    found |= {name: np.loadtxt(name)[:, :128] for name in glob.glob("sift-5k-ngt/*.tsv")}
    found |= {name: np.stack(pd.read_parquet(name).embedding) for name in glob.glob("parquet-graphrag/emb*")}
    found["clip-retrieval-folder/embeddings"] = np.load("clip-retrieval-folder/embeddings/img_emb/img_emb_0.npy")
    name = "clip-retrieval-pickles/test_embeddings_0.pkl"
    found[name] = pickle.load(open(name, "rb"))["image_embs"]
    name = "laion-aesthetic/sa_0_4_vit_b_32_linear.pth"
    archive = zipfile.ZipFile(name)
    found[name] = np.frombuffer(archive.read(next(each for each in archive.infolist() if each.file_size == 2048)), "f4")
    result = {name: hashlib.sha1(np.ascontiguousarray(x, "f4")).hexdigest() for name, x in found.items()}`,
    root,
  );
  expect(Object.keys(expected)).toHaveLength(16);
  for (const [name, hash] of Object.entries(expected)) expect((await readAll(join(root, name))).hash, name).toBe(hash);

  const sift = await readAll(join(root, 'sift-5k-ngt/sift-dataset-5k.tsv'));
  expect([sift.ids[4999], sift.warnings.join()]).toEqual(['105000', expect.stringContaining('--id-column none')]);
  expect((await readAll(join(root, 'sift-5k-ngt/sift-dataset-5k.tsv'), { idColumn: 'none' })).rows[0]).toHaveLength(
    129,
  );
  const captions = await readAll(join(root, 'clip-retrieval-folder/embeddings'), {
    column: 'text',
    idColumn: 'image_path',
  });
  expect([captions.ids[0], captions.metadata[0].caption]).toEqual([
    '/content/catalog/img1.png',
    'calvins t - shirt in black',
  ]);
});

test.for([
  ['tabs', '0.5\t-1\t2\t\n3\t4.25\t5\t\n'],
  ['savetxt', '# saved\n5.000000000000000000e-01 -1.0e+00 2.0e+00\n3.0e+00 4.250000000000000000e+00 5.0e+00\n'],
  ['gzip', gzipSync('0.5,-1,2\r3,4.25,5')],
  ['decimal commas in UTF-16', Buffer.from('\ufeff0,5;-1;2\r\n3;4,25;5\r\n', 'utf16le')],
  ['pandas', ',0,1,2\n0,0.5,-1,2\n1,3,4.25,5\n'],
  ['a header and quotes', 'id,x,y,z\n"a, b",0.5,-1,2\n\nc, 3, 4.25, 5\n', ['a, b', 'c']],
  ['long ids', `${BIG[0]},0.5,-1,2\n7,3,4.25,5\n`, BIG],
  ['fastText', '2 3\n1990 0.5 -1 2 \n# 3 4.25 5 \n', ['1990', '#']],
  ['GloVe', ', 0.5 -1 2\n. . 3 4.25 5\n', [',', '. .']],
])('text is read with %s', async ([, content, ids = ['0', '1']]) => {
  expect(await readAll(textFile(content))).toMatchObject({ rows: GRID, ids });
});

test.for([
  ['1,2,3\n4,5\n6,7,8\n', /line 2: it has 2 values, but the other rows have 3/],
  ['1,2,3\n4,x,6\n6,7,8\n', /line 2: column 2 is "x", not a number/],
  ['1,2,3\n4,nan,6\n6,7,8\n', /row 1: column 1 is NaN/],
])('a bad row in %j is named, or skipped without renumbering the others', async ([content, message]) => {
  const path = textFile(content);
  expect((await failureOf(readAll(path))).message).toMatch(message);
  expect((await readAll(path, { skipBad: true })).ids).toEqual(['0', '2']);
});

test.for(['id,x,y,z\na,n/a,2,3\nb,4,5,6\nc,7,8,9', 'id,x,y,z\na,?,?,?\nb,4,5,6\nc,7,8,9', '#DIV/0!,2,3\n4,5,6\n7,8,9'])(
  'a bad first row is not taken for a header: %j',
  async (content) => expect((await failureOf(readAll(textFile(content)))).message).toMatch(/line [12]: .*not a number/),
);

test('null and ragged Parquet rows, and several matrices, get errors that say what to do', async (context) => {
  const folder = tempFolder();
  python(context)(
    `
    import numpy as np, pandas as pd
    pd.DataFrame({"id": list("abcd"), "v": [[1., 2], None, [1.], [3., 4]]}).to_parquet(args + "/table")
    pd.DataFrame({"v": [None] * 60 + [[1., 2]]}).to_parquet(args + "/late")
    np.savez(args + "/two.npz", a=np.ones((1, 2)), b=np.zeros((1, 2)))`,
    folder,
  );
  const { ids, skipped } = await readAll(join(folder, 'table'), { skipBad: true });
  expect([ids, skipped.map(({ item, code }) => `${item} ${code}`)]).toEqual([
    ['a', 'd'],
    ['b bad-value', 'c dimension-mismatch'],
  ]);
  expect(await readAll(join(folder, 'late'), { skipBad: true })).toMatchObject({ rows: [[1, 2]], ids: ['60'] });
  expect(await failureOf(readAll(join(folder, 'two.npz')))).toMatchObject({
    code: 'ambiguous',
    hint: 'Name one with --column.',
  });
  expect((await readAll(join(folder, 'two.npz'), { column: 'b' })).rows).toEqual([[0, 0]]);
});
