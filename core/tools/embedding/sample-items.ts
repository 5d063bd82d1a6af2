// The texts or photos of a dataset's samples. A block's items are read anew when they are needed, so none is kept.
import { BadItems } from '../../base/bad-items.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { targetFinder } from '../../data/datasets/id-ways.ts';
import type { MemberReader } from '../../data/datasets/member-reader.ts';
import { photoIdOf, textIdOf, type Member, type Sample } from '../../data/datasets/sample.ts';
import { photoStamps } from '../blocks/photo-items.ts';
import { textItem, type Item, type ItemGroup } from './items.ts';

export interface SampleItems {
  dataset: Dataset;
  reader: MemberReader;
  rows: Uint32Array;
  modality: Modality;
}

/** `size` samples a group. `bad` hears of an item once, however often its group is read. */
export function sampleGroups(source: SampleItems, size: number, bad: BadItems): ItemGroup[] {
  const { dataset, rows, modality } = source;
  const find = targetFinder(dataset, modality === 'text' ? 'text' : 'photo');
  const stampOf = photoStamps(dataset.containers, source.reader);
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, group): ItemGroup => {
    let told = bad;
    return () => {
      const samples = [...dataset.batches(rows.subarray(group * size, (group + 1) * size))].flat();
      const items = samples.flatMap((sample) =>
        modality === 'text' ? textsOf(sample, dataset.folder, told) : photosOf(sample, source.reader, stampOf),
      );
      const targets = find(items.map(({ id }) => id));
      const distinct = items.filter(({ id }, index) => {
        if (targets[index] !== 'ambiguous') return true;
        const reason = `duplicate id; another ${modality === 'text' ? 'text' : 'photo'} has it too`;
        told.report(new BoxwoodError('duplicate-key', reason, { path: dataset.folder, key: id }));
        return false;
      });
      told = new BadItems(true);
      return distinct;
    };
  });
}

function textsOf(sample: Sample, path: string, bad: BadItems): Item[] {
  const photos = sample.photos.map(({ name }) => name);
  return sample.texts.flatMap(({ text }, position) => {
    const place = { path, key: textIdOf(sample, position) };
    return bad.attempt(place, () => textItem(place.key, text, photos, place)) ?? [];
  });
}

function photosOf(sample: Sample, reader: MemberReader, stampOf: (photo: Member) => string): Item[] {
  return sample.photos.map((photo, position) => ({
    id: photoIdOf(sample, position),
    content: photo.name,
    stamp: stampOf(photo),
    read: () => reader.read(photo),
    metadata: { photo: photo.name },
  }));
}
