// `dataset create` reads each export back.
import { expect, test } from 'vitest';
import { readStoredSample } from '../../../core/data/datasets/stored-sample.ts';
import { plainFields } from '../../../core/data/datasets/field-values.ts';
import { created, samplesOf } from '../../support/datasets.ts';
import { awkwardDataset, conversationDataset, exported, json } from './support.ts';

const READ_BACK = ['webdataset'];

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

test.for(READ_BACK)('conversations come back from %s', async (format) => {
  const { dataset, files } = await conversationDataset();
  const [one, two] = Object.values(files).map((bytes) => bytes.toString('latin1'));
  const back = await created([(await exported(dataset, format)).out]);
  expect(await contentsOf(back.out)).toEqual(await contentsOf(dataset));
  expect(back.samples.map(({ photos }) => photos)).toEqual([[one], [one, two], []]);
});

test("another tool's record is not taken for ours, and a damaged or newer one is refused", () => {
  expect(readStoredSample(json('{"id": "a", "texts": ["b"], "boxwood": "a shrub"}'))).toBeUndefined();
  expect(() => readStoredSample(json('{"id": "a", "texts": [1], "boxwood": {"version": 1}}'))).toThrow(/texts/);
  expect(() => readStoredSample(json('{"id": "a", "boxwood": {"version": 2}}'))).toThrow(/version 2/);
});
