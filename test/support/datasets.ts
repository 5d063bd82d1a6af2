import { join } from 'node:path';
import { silentContext } from '../../core/base/context.ts';
import { withDataset } from '../../core/data/datasets/dataset.ts';
import { chosenRows } from '../../core/data/datasets/selection.ts';
import { writeDataset } from '../../core/data/datasets/write-dataset.ts';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from './files.ts';

/**
 * A dataset of `{ id, texts, fields, photos, boxes }`, each optional. Texts may be strings, and fields an object.
 * `samples` may be a function of the writer, to name containers.
 */
export async function makeDataset(samples, { out = join(tempFolder(), 'dataset'), context = silentContext() } = {}) {
  await writeDataset({ out, force: false, sources: [] }, context, (writer) => {
    for (const [row, sample] of (typeof samples === 'function' ? samples(writer) : samples).entries()) {
      const { id = String(row), photos = [], texts = [], fields = {} } = sample;
      writer.add({
        ...sample,
        id,
        photos,
        texts: texts.map((text) => (typeof text === 'string' ? { text } : text)),
        fields: new Map(Object.entries(fields)),
      });
    }
  });
  return out;
}

export function samplesOf(folder, choice = {}) {
  return withDataset(folder, 'read', (dataset) => dataset.samples([...chosenRows(dataset, choice)]));
}

export async function idsOf(folder, where, top) {
  return (await samplesOf(folder, { where, top })).map(({ id }) => id);
}

/** Runs `dataset create`. Each sample has its photos' and extras' bytes as Latin-1 text, or null, and its texts as strings. */
export async function created(sources, flags = {}) {
  const out = join(tempFolder(), 'dataset');
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  const result = await runOperation('dataset create', { sources, out, ...flags }, context);
  const samples = await withDataset(out, 'read', async (dataset) => {
    const reader = dataset.memberReader();
    const contents = (members) =>
      Array.fromAsync(members, async (member) =>
        member.size === undefined ? null : (await reader.read(member)).toString('latin1'),
      );
    return Array.fromAsync(
      dataset.samples([...chosenRows(dataset, {})]),
      async ({ id, photos, extras, texts, fields }) => ({
        id,
        photos: await contents(photos),
        extras: extras.length > 0 ? await contents(extras) : undefined,
        texts: texts.map(({ text }) => text),
        fields: Object.fromEntries(fields),
      }),
    ).finally(() => reader.close());
  });
  return { out, result, warnings, samples };
}
