import { withDataset } from '../../core/data/datasets/dataset.ts';
import { writeScraped } from '../../core/tools/sample/scraped.ts';
import { workspace } from './colour-dataset.ts';
import { samplesOf } from './datasets.ts';

export const CLEAN = 'problem IS NULL AND duplicate_of IS NULL';

/** The sample's 25 untidy photos, as a scanned dataset. 23 is a copy of 01, and 24 of 02; 03, 06 and 25 have problems. */
export async function scannedWorkspace() {
  const space = workspace();
  const { at, run } = space;
  writeScraped(at('photos'), 0);
  await run('dataset create', { sources: [at('photos')], out: at('scenes') });
  await run('dataset scan', { dataset: at('scenes'), threads: 1 });
  return { ...space, dataset: at('scenes') };
}

export const scene = (number) => `scene_${String(number).padStart(2, '0')}.png`;

/** All that samples hold, with their members' bytes in the place of where they lie. */
export async function wholeSamples(folder, choice) {
  const samples = await samplesOf(folder, choice);
  return withDataset(folder, 'read', (dataset) => {
    const reader = dataset.memberReader();
    const read = (members) =>
      Array.fromAsync(members, async (member) => [member.name, (await reader.read(member)).toString('base64')]);
    return Array.fromAsync(samples, async ({ row: _, photos, extras, ...rest }) => ({
      ...rest,
      photos: await read(photos),
      extras: await read(extras),
    })).finally(() => reader.close());
  });
}
