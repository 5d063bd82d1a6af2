import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { closing } from '../../../core/base/closing.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { openHdf5, writeHdf5 } from '../../../core/formats/bags/hdf5.ts';
import { failureOf } from '../../support/errors.ts';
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
  await closing(await openHdf5(path), async ({ bag }) => {
    for (const array of [bag.get('half'), bag.get('group').get('big'), bag.get('packed')])
      expect(toNumbers(array.rows(2, 9))).toEqual([6, 7, 8, 9, 10, 11]);
    expect([bag.get('one'), bag.get('sparse').rows(2 ** 29 - 1, Infinity)].map(toNumbers)).toEqual([[7], [5, 5, 5]]);
    expect([bag.get('half').dtype, bag.get('half').shape, bag.get('absent')]).toEqual(['float16', [4, 3], undefined]);
    expect([bag.get('ids').items, bag.get('distance')]).toEqual([['ä', 'b'], 'angular']);
    expect((await failureOf(() => bag.get('lzf').bytes)).message).toContain('field "lzf": it is compressed with');
    expect((await failureOf(() => bag.get('sparse').bytes)).code).toBe('limit-exceeded');
  });
  truncateSync(path, 3000);
  expect((await failureOf(openHdf5(path))).code).toBe('truncated');
});

test('h5py reads what was written', async (context) => {
  const path = join(tempFolder(), 'a.h5');
  const data = Float32Array.of(1, 2, 3, 4, 5, 6.5);
  await writeHdf5(path, { name: 'train', shape: [3, 2], data }, { distance: 'euclidean' });
  const code = `
    import h5py
    file = h5py.File(args)
    result = [str(file["train"].dtype), file["train"][:].ravel().tolist(), file.attrs["distance"]]`;
  expect(python(context)(code, path)).toEqual(['float32', [1, 2, 3, 4, 5, 6.5], 'euclidean']);
});
