// `dataset create` reads each export back.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readStoredSample } from '../../../core/data/datasets/stored-sample.ts';
import { plainFields } from '../../../core/data/datasets/field-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { created, samplesOf } from '../../support/datasets.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import {
  awkwardDataset,
  conversationDataset,
  exported,
  FORMATS,
  json,
  numberedDataset,
  readWithDatasets,
} from './support.ts';

const READ_BACK = ['webdataset', 'parquet', 'imagefolder'];

async function contentsOf(dataset) {
  return (await samplesOf(dataset)).map(({ id, texts, boxes, tags, fields }) => ({
    id,
    texts,
    boxes,
    tags,
    fields: plainFields(fields),
  }));
}

test.for(READ_BACK)('awkward samples come back from %s', async (format) => {
  const { dataset, files } = await awkwardDataset();
  const back = await created([(await exported(dataset, format)).out]);
  expect(await contentsOf(back.out)).toEqual(await contentsOf(dataset));
  expect(back.samples.map(({ photos }) => photos)).toEqual(
    Object.values(files).map((bytes) => [bytes.toString('latin1')]),
  );
});

test.for(FORMATS)('conversations come back from %s', async (format) => {
  const { dataset, files } = await conversationDataset();
  const [one, two] = Object.values(files).map((bytes) => bytes.toString('latin1'));
  const back = await created([(await exported(dataset, format)).out]);
  // A file of conversations gives `source_id` too.
  expect(await contentsOf(back.out)).toMatchObject(await contentsOf(dataset));
  expect(back.samples.map(({ photos }) => photos)).toEqual([[one], [one, two], []]);
});

test.for(FORMATS)('all splits come back from %s', async (format) => {
  const { dataset, files } = await numberedDataset(9);
  const { samples } = await created([(await exported(dataset, format, { fractions: [60, 20, 20] })).out]);
  const photos = Object.fromEntries(
    samples.map(({ fields, photos }) => [`${fields.n}.jpg`, Buffer.from(photos[0], 'latin1')]),
  );
  expect(photos).toEqual(files);
  expect(samples).toHaveLength(9);
});

test.for(READ_BACK)("COCO's captions and boxes come back from %s", async (format, context) => {
  const coco = realData(context, 'coco-val2017-tiny');
  const sources = ['captions_val2017.json', 'instances_val2017.json'].map((name) => join(coco, name));
  const dataset = join(tempFolder(), 'dataset');
  await runOperation('dataset create', { sources, photos: join(coco, 'images'), out: dataset });
  // Only some of the photos come with it.
  const { out, result } = await exported(dataset, format, { skipBad: true });
  const skipped = new Set(result.skipped.map(({ item }) => item));
  const kept = (await contentsOf(dataset)).filter(({ id }) => !skipped.has(id));
  expect(kept.flatMap(({ boxes }) => boxes).length).toBeGreaterThan(20);
  expect(await contentsOf((await created([out])).out)).toEqual(kept);
  const [{ train }] = readWithDatasets(python(context), [[out]]);
  expect(train.rows.map((row) => ({ file_name: row.file_name_, ...(row.json ?? row) }))).toMatchObject(
    kept.map(({ texts, boxes, fields }) => ({
      ...fields,
      texts: texts.map(({ text }) => text),
      boxes: boxes.map(({ fields: _, ...box }) => box),
    })),
  );
});

test.for(['qwen/demo/single_images.json', 'llama-factory/mllm_demo.json'])(
  '%s is exported as it was',
  async (name, context) => {
    const path = realData(context, 'conversations', name);
    const dataset = join(tempFolder(), 'dataset');
    await runOperation('dataset create', { sources: [path], out: dataset });
    const { out } = await exported(dataset, 'conversations', { keepPaths: true });
    const [before, after] = [path, join(out, 'train.json')].map((file) => JSON.parse(readFileSync(file, 'utf8')));
    expect(after).toMatchObject(before);
  },
);

test("another tool's record is not taken for ours, and a damaged or newer one is refused", () => {
  expect(readStoredSample(json('{"id": "a", "texts": ["b"], "boxwood": "a shrub"}'))).toBeUndefined();
  expect(() => readStoredSample(json('{"id": "a", "texts": [1], "boxwood": {"version": 1}}'))).toThrow(/texts/);
  expect(() => readStoredSample(json('{"id": "a", "boxwood": {"version": 2}}'))).toThrow(/version 2/);
});
