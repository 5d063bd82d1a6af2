import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workspace } from '../../support/colour-dataset.ts';
import { makeDataset } from '../../support/datasets.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';

test("a clip-retrieval folder's scores are NumPy's, and its own index names samples", async (context) => {
  const [folder, index] = ['embeddings', 'index/image.index'].map((name) =>
    realData(context, 'clip-retrieval-folder', name),
  );
  const expected = python(context)(
    `
import numpy as np
i, t = (np.load(f"{args['folder']}/{side}_emb/{side}_emb_0.npy").astype('float64') for side in ('img', 'text'))
result = ((i * t).sum(1) / np.linalg.norm(i, axis=1) / np.linalg.norm(t, axis=1)).tolist()`,
    { folder },
  );
  const { at, run } = workspace();
  const samples = expected.map((_, row) => ({ id: `s${row}`, photos: [{ name: `${row}.jpg` }], texts: ['a'] }));
  const dataset = await makeDataset(samples, { out: at('set') });
  await run('dataset score', { dataset, textVectors: folder, imageVectors: folder });
  const listed = await run('dataset list', { dataset });
  expect(listed.samples.map(({ fields }) => fields.score)).toEqual(expected.map((score) => expect.closeTo(score, 6)));

  cpSync(folder, at('embeddings'), { recursive: true });
  for (const of of ['texts', 'photos']) await run('dataset attach', { dataset, paths: [at('embeddings')], of });
  await run('dataset score', { dataset });
  expect(await run('dataset list', { dataset })).toEqual(listed);

  cpSync(index, at('image.index'));
  await run('dataset attach', { dataset, paths: [at('image.index')] });
  expect((await run('index search', { index: at('image.index'), id: '2' })).results[0][0].sample).toBe('s2');
});
