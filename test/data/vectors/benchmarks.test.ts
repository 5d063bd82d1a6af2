// The layouts in which nearest-neighbour benchmarks come.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { indexBench } from '../../support/indexes.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { readAll } from '../../support/read-vectors.ts';

test('integer vecs and bin files give the values that NumPy wrote, with or without their extension', async (context) => {
  const folder = tempFolder();
  const written = python(context)(
    `
    import os, numpy as np
    os.chdir(args)
    result = {}
    for name, kind, top in [("bvecs", "u1", 255), ("ivecs", "i4", 70000), ("u8bin", "u1", 255), ("i8bin", "i1", -128),
                            ("ibin", "i4", 70000), ("f16bin", "f2", 0.5)]:
        x = np.array([[0, top, 2], [3, 4, 127]], kind)
        if "vecs" in name: content = b"".join(np.int32(3).tobytes() + row.tobytes() for row in x)
        else: content = np.array(x.shape, "u4").tobytes() + x.tobytes()
        for file in ["a." + name] + ([] if kind in ("i1", "f2") else [name]):
            open(file, "wb").write(content)
            result[file] = x.tolist()
    result["with-distances.ibin"] = result["a.ibin"]
    open("with-distances.ibin", "wb").write(open("a.ibin", "rb").read() + np.ones(6, "f4").tobytes())`,
    folder,
  );
  expect(Object.keys(written)).toHaveLength(11);
  for (const [name, rows] of Object.entries(written)) {
    const path = join(folder, name);
    expect((await readAll(path)).rows, name).toEqual(rows);
    writeFileSync(path, readFileSync(path).subarray(0, -1));
    expect((await failureOf(readAll(path))).code, name).toMatch(/truncated|corrupt|unknown-format/);
  }
});

test("a benchmark's folder gives its base vectors, or as queries its queries, and says so", async (context) => {
  const [fvecs, tsv] = ['siftsmall-fvecs', 'sift-5k-ngt'].map((name) => realData(context, name));
  const base = await readAll(fvecs);
  expect(base.hash).toBe((await readAll(join(fvecs, 'siftmicro_base.fvecs'))).hash);
  expect(base.warnings.join()).toMatch(/leaving out groundtruth.ivecs.* queries.fvecs/);
  expect((await readAll(tsv)).rows).toHaveLength(5000);
  expect((await readAll(tsv, { asQueries: true })).rows).toHaveLength(3);
});

test("an ann-benchmarks file gives its test rows to a build's tuning and to an evaluation", async (context) => {
  const { folder, source, queries, build } = indexBench();
  const file = join(folder, 'set.hdf5');
  python(context)(
    `
    import h5py, numpy as np
    with h5py.File(args["file"], "w") as f: f["train"], f["test"] = np.load(args["source"]), np.load(args["queries"])`,
    { file, source, queries },
  );
  const { path, count, tuning } = await build({ sources: [file], queries: file, factory: 'IVF16,Flat' });
  expect([count, tuning.queries]).toEqual([3000, 200]);
  expect((await runOperation('index eval', { index: path, queries: file })).queries).toBe(200);
});
