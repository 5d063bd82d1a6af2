import { statSync } from 'node:fs';
import { join } from 'node:path';
import { silentContext } from '../../../core/base/context.ts';
import { scanDataset } from '../../../core/tools/scanning/scan.ts';
import { makeDataset, samplesOf } from '../../support/datasets.ts';
import { tempFolder } from '../../support/files.ts';
import { writeFiles } from '../../support/photos.ts';

/** A dataset over a folder of `files`. The samples' photos are names; by default each file is a sample. */
export async function datasetOver(files, samples = Object.keys(files).map((id) => ({ id, photos: [id] }))) {
  const photos = await writeFiles(tempFolder(), files);
  const sizeOf = (name) => statSync(join(photos, name), { throwIfNoEntry: false })?.size;
  const dataset = await makeDataset((writer) => {
    const container = writer.container('folder', photos);
    const memberOf = (name) => ({ name, container, size: sizeOf(name) });
    return samples.map((sample) => ({ ...sample, photos: (sample.photos ?? []).map(memberOf) }));
  });
  return { dataset, photos };
}

/** The result, with its warnings, and `field(name)`: the values that are not null, by id. */
export async function scan(dataset, request = {}, context = {}) {
  const warnings = [];
  const warn = (message) => warnings.push(message);
  const result = await scanDataset({ dataset, threads: 1, ...request }, { ...silentContext(), warn, ...context });
  const samples = await samplesOf(dataset);
  const field = (name) =>
    Object.fromEntries(
      samples.flatMap(({ id, fields }) => (fields.get(name) === null ? [] : [[id, fields.get(name)]])),
    );
  return { ...result, warnings, field };
}

export async function scanFiles(files, samples) {
  return scan((await datasetOver(files, samples)).dataset);
}

export const turns = (...texts) => texts.map((text, turn) => ({ text, role: turn % 2 ? 'gpt' : 'human' }));
