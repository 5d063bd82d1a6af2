import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { asArray, asBag, asList, piecesOf, rowsOf, textOf, valuesIn } from '../../../core/formats/bags/bag.ts';
import { withContainer } from '../../../core/formats/bags/containers.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

test('every container gives the same rows, ids and nested names', async (context) => {
  const folder = tempFolder();
  python(context)(
    `
    import os, pickle, h5py, msgpack, msgpack_numpy, numpy as np
    os.chdir(args)
    rows, ids = np.arange(-6, 6, dtype="f4").reshape(4, 3), ["a", "b", "c", "é"]
    nested = {"ids": ids, "inner": {"rows": rows}, "nothing": None}
    np.savez("stored.npz", **{"ids": ids, "inner/rows": np.asfortranarray(rows)})
    np.savez_compressed("deflated.npz", **{"ids": ids, "inner/rows": rows})
    np.save("dict.npy", nested)
    open("a.pkl", "wb").write(pickle.dumps(nested))
    for name, is_new in [("new.msgpack", True), ("old.msgpack", False)]:
        open(name, "wb").write(msgpack.dumps(nested, default=msgpack_numpy.encode, use_bin_type=is_new))
    with h5py.File("a.h5", "w") as file:
        file["ids"], file["inner/rows"] = ids, rows
    `,
    folder,
  );
  for (const name of ['stored.npz', 'deflated.npz', 'dict.npy', 'a.pkl', 'new.msgpack', 'old.msgpack', 'a.h5']) {
    await withContainer(join(folder, name), async (content) => {
      const values = new Map(valuesIn(asBag(content), '/', 2));
      expect([...values.keys()], name).toEqual(['ids', 'inner/rows']);
      expect(asList(values.get('ids')).map(textOf), name).toEqual(['a', 'b', 'c', 'é']);
      const array = asArray(values.get('inner/rows'));
      expect(toNumbers(rowsOf(array, 3, 9)), name).toEqual([3, 4, 5]);
      expect((await Array.fromAsync(piecesOf(array, 3))).flatMap(toNumbers), name).toEqual(toNumbers(array));
    });
  }
});
