import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readAttachments } from '../../../core/data/datasets/attachments.ts';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { attachedFinder } from '../../../core/data/datasets/id-ways.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { created, samplesOf } from '../../support/datasets.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { sourceFolder } from '../../support/sample-sources.ts';
import { cocoCaptions, makeTextDb } from '../../support/texts.ts';

test('DBs give a sample for each image, with its texts and photo, and are attached', async () => {
  const folder = tempFolder();
  const photo = 'COCO_train2014_000000000002.jpg';
  const images = await makeImageDb(folder, { count: 3 }, { photos: sourceFolder({ [photo]: true }) });
  const texts = await makeTextDb(folder, { images: 2 }, { images: images.path });
  const { out, samples } = await created([images.path, texts.path]);
  const { annotations } = cocoCaptions({ images: 2 });
  const captionsOf = (id) => annotations.filter(({ image_id }) => image_id === id);
  expect(samples.map(({ id, photos, texts }) => ({ id, photos, texts }))).toEqual(
    images.keys.map((id, row) => ({
      id,
      photos: [row === 1 ? photo : null],
      texts: captionsOf(row + 1).map(({ caption }) => caption),
    })),
  );
  const rows = await withDataset(out, 'read', (dataset) =>
    readAttachments(dataset).map((attached) => {
      const id = attached.kind === 'text-db' ? String(captionsOf(2)[0].id) : images.keys[1];
      return [attached.kind, attachedFinder(dataset, attached)([id])[0][0].row];
    }),
  );
  expect(rows).toEqual([
    ['text-db', 1],
    ['image-db', 1],
  ]);
  expect((await created([texts.path], { photos: sourceFolder({ [photo]: true }) })).samples[1].photos).toEqual([photo]);
});

test('the real clip-retrieval folder has the rows that pandas gives, and scores by its own vectors', async (context) => {
  const folder = realData(context, 'clip-retrieval-folder');
  const expected = python(context)(
    `
    import numpy as np, pandas as pd
    rows = pd.read_parquet(args['folder'] + '/metadata').to_dict('records')
    a, b = (np.load(f"{args['folder']}/{name}/{name}_0.npy").astype('float64') for name in ('img_emb', 'text_emb'))
    result = list(zip(rows, ((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).tolist()))`,
    { folder: join(folder, 'embeddings') },
  );
  const { out, samples } = await created([folder], { photos: sourceFolder({ 'img2.png': true }) });
  expect(samples.map(({ texts, fields }) => [texts, fields])).toEqual(expected.map(([row]) => [[row.caption], row]));
  expect(samples.flatMap(({ photos }, row) => (photos[0] ? [row, photos[0]] : []))).toEqual([1, 'img2.png']);
  const vectors = join(folder, 'embeddings');
  await runOperation('dataset score', { dataset: out, textVectors: vectors, imageVectors: vectors });
  expect((await samplesOf(out)).map(({ fields }) => fields.get('score'))).toEqual(
    expected.map(([, score]) => expect.closeTo(score, 4)),
  );
});
