import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { matrixOf, writeNpy } from '../../support/vectors.ts';

const vectorAt = async (path, key) => (await runOperation('inspect', { path, key })).record.vector.data;

test('every numeric type, order and shape that NumPy saves gives the same vectors', async (context) => {
  const folder = tempFolder();
  const saved = python(context)(
    `
    import numpy as np
    x = np.arange(15).reshape(5, 3)
    arrays = [x.astype(t) for t in ["<f2", ">f2", ">f4", "<f8", "i1", "u1", ">i4", "<u8"]]
    arrays += [np.asfortranarray(x, ">f8"), np.asfortranarray(x[:, None], "f4"), x[None], x[4], x > 12]
    arrays += [np.asfortranarray(np.arange(600_000).reshape(-1, 3), "f8")]  # Two blocks.
    for number, array in enumerate(arrays):
        np.save(f"{args}/{number}.npy", array)
    result = [[array.size // 3, array.reshape(-1, 3)[-1].astype(float).tolist()] for array in arrays]`,
    folder,
  );
  for (const [number, [count, last]] of saved.entries()) {
    const path = join(folder, `${number}.npy`);
    expect(await runOperation('inspect', { path })).toMatchObject({ kind: 'vectors', count, dim: 3 });
    const index = await runOperation('index build', { sources: [path], out: join(folder, `index-${number}`) });
    expect([await vectorAt(path, `${count - 1}`), await vectorAt(index.path, `${count - 1}`)]).toEqual([last, last]);
  }
});

test("a folder is read in Python's sorted order, with a warning where that is not numeric order", async () => {
  const folder = tempFolder();
  for (const number of [2, 10]) writeNpy(join(folder, `part_${number}.npy`), matrixOf([[number]]));
  writeFileSync(join(folder, 'README.txt'), 'notes');
  expect(await vectorAt(folder, '0')).toEqual([10]);
  expect((await failureOf(vectorAt(folder, '2'))).code).toBe('unknown-key');
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  await runOperation('index build', { sources: [folder], out: join(tempFolder(), 'index') }, context);
  expect(warnings).toEqual([expect.stringContaining('part_10.npy comes before part_2.npy')]);
});

test('an empty npy file in a folder is an error, not a shift in the numbering', async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, '0.npy'), '');
  writeNpy(join(folder, '1.npy'), matrixOf([[1]]));
  expect((await failureOf(vectorAt(folder, '0'))).message).toMatch(/0.npy: .*the file is empty/);
});
