import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { indexBench } from '../../support/indexes.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { readAll } from '../../support/read-vectors.ts';
import { makeTextDb } from '../../support/texts.ts';

test.for(['9007199254740993', 'cat'])('an exact index gives back its vectors, with the id %s', async (id) => {
  const { folder, source, build } = indexBench(3);
  const ids = [id, '7', '5'];
  writeFileSync(join(folder, 'ids.txt'), ids.join('\n'));
  const { path } = await build({ ids: join(folder, 'ids.txt') });
  expect(await readAll(path)).toMatchObject({ rows: (await readAll(source)).rows, ids });
});

test("another tool's index gives the vectors that Python's faiss reconstructs", async (context) => {
  const folder = realData(context, 'faiss-langchain');
  const rows = python(context)(
    `
    import faiss
    index = faiss.read_index(args + "/index.faiss")
    result = index.reconstruct_n(0, index.ntotal).tolist()`,
    folder,
  );
  expect((await readAll(folder)).rows).toEqual(rows);
});

test('a dataset that gives no vectors is named for what it is', async (context) => {
  const why = async (path) => (await failureOf(readAll(path))).message;
  expect(await why((await indexBench(100).build({ factory: 'HNSW8' })).path)).toMatch(/only an exact index/);
  expect(await why((await makeTextDb(tempFolder())).path)).toMatch(/text DB; "boxwood vectors embed"/);
  expect(await why(realData(context, 'clip-retrieval-folder/index'))).toMatch(/several indexes/);
  expect(await why(realData(context, 'tfrecord-tfx'))).toMatch(/records convert --to vectors/);
});
