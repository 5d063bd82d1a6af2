import { copyFileSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { hitIds } from '../../support/indexes.ts';
import { python } from '../../support/python.ts';

afterEach(() => vi.unstubAllEnvs());

/** An index that FAISS wrote in `old`, with its lists in a file of their own, and that then moved to `new`. */
function movedIndex(context, factory) {
  const folder = tempFolder();
  const hits = python(context)(
    `
    import faiss, os, numpy as np
    os.chdir(args['folder']); os.mkdir('old')
    vectors = np.random.default_rng(1).normal(size=(300, 8)).astype('float32')
    np.save('q.npy', vectors[:2])
    index = faiss.index_factory(8, args['factory'])
    index.train(vectors)
    ivf = faiss.extract_index_ivf(index)
    lists = faiss.OnDiskInvertedLists(ivf.nlist, ivf.code_size, os.path.abspath('old/lists.ivfdata'))
    ivf.replace_invlists(lists)
    index.add(vectors)
    faiss.write_index(index, 'old/big.index')
    result = index.search(vectors[:2], 3)[1].astype(str).tolist()`,
    { folder, factory },
  );
  renameSync(join(folder, 'old'), join(folder, 'new'));
  const search = (index = 'new/big.index') => hitIds(join(folder, index), { queries: join(folder, 'q.npy'), k: 3 });
  return { folder, hits, search };
}

test.for([
  ['native', 'IVF4,Flat'],
  ['native', 'PCA4,IVF4,SQ8,RFlat'],
  ['portable', 'IVF4,Flat'],
])('the %s backend finds the lists beside a moved %s', async ([backend, factory], context) => {
  vi.stubEnv('BOXWOOD_ENGINE', backend);
  const { hits, search } = movedIndex(context, factory);
  expect(await search()).toEqual(hits);
});

test('lists that stayed are found at their old place, and not taken from another index', async (context) => {
  const { folder, hits, search } = movedIndex(context, 'IVF4,Flat');
  renameSync(join(folder, 'new'), join(folder, 'old'));
  renameSync(join(folder, 'old/big.index'), join(folder, 'big.index'));
  copyFileSync(join(folder, 'q.npy'), join(folder, 'lists.ivfdata'));
  expect(await search('big.index')).toEqual(hits);
});

test('lists that are cut or missing are named', async (context) => {
  const { folder, search } = movedIndex(context, 'IVF4,Flat');
  const lists = join(folder, 'new/lists.ivfdata');
  truncateSync(lists, 100);
  expect((await failureOf(search())).message).toContain(`${lists}: it has 100 bytes, but the lists of big.index have`);
  rmSync(lists);
  expect((await failureOf(search())).message).toContain('old/lists.ivfdata, which is missing');
});
