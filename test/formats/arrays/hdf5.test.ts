import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { openHdf5, withHdf5 } from '../../../core/formats/arrays/hdf5.ts';
import { failureOf } from '../../support/errors.ts';
import { floats } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

test('slices of what h5py wrote are read, past 4 GiB too, and damage is named', async (context) => {
  const path = join(tempFolder(), 'a.h5');
  python(context)(
    `
    import h5py, numpy as np
    with h5py.File(args, "w") as file:
        values = np.arange(12).reshape(4, 3)
        file["half"], file["group/big"], file["one"] = values.astype("f2"), values.astype(">i4"), 7
        file.create_dataset("packed", data=values, compression="gzip", shuffle=True)
        file.create_dataset("lzf", data=np.zeros(999), compression="lzf")
        file.create_dataset("sparse", (2 ** 29, 3), "f4")[-1] = 5
        file["ids"], file.attrs["distance"] = ["ä", "b"], "angular"
    `,
    path,
  );
  await withHdf5(path, 'read', async (file) => {
    for (const name of ['half', 'group/big', 'packed'])
      expect(toNumbers(file.read(name, 2, 9))).toEqual([6, 7, 8, 9, 10, 11]);
    expect([toNumbers(file.read('one')), toNumbers(file.read('sparse', 2 ** 29 - 1))]).toEqual([[7], [5, 5, 5]]);
    expect(['half', 'group', 'absent'].map((name) => file.dataset(name))).toEqual([
      { dtype: 'float16', shape: [4, 3] },
      undefined,
      undefined,
    ]);
    expect([file.readText('ids'), file.attribute('distance')]).toEqual([['ä', 'b'], 'angular']);
    expect((await failureOf(() => file.read('lzf'))).message).toContain('plugin lzf');
    expect((await failureOf(() => file.read('sparse'))).code).toBe('limit-exceeded');
  });
  truncateSync(path, 3000);
  expect((await failureOf(openHdf5(path))).code).toBe('truncated');
});

test('h5py reads what was written in parts', async (context) => {
  const path = join(tempFolder(), 'a.h5');
  await withHdf5(path, 'create', (file) => {
    file.create('train', 'float32', [3, 2]);
    file.write('train', 0, floats([2, 2], [1, 2, 3, 4]));
    file.write('train', 2, floats([1, 2], [5, 6.5]));
    file.writeText('ids', ['a', 'ü', 'c']);
    file.writeAttribute('distance', 'euclidean');
  });
  const code = `
    import h5py
    file = h5py.File(args)
    result = [str(file["train"].dtype), file["train"][:].ravel().tolist(), list(file["ids"].asstr()), file.attrs["distance"]]`;
  expect(python(context)(code, path)).toEqual(['float32', [1, 2, 3, 4, 5, 6.5], ['a', 'ü', 'c'], 'euclidean']);
});
