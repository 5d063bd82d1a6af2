// The part of a build that runs on worker threads: source items in, encoded records out.
import { BoxwoodError, toBoxwoodError, type ErrorData, type Place } from '../base/errors.ts';
import { withScratch } from '../base/scratch.ts';
import { defineTask } from '../parallel/tasks.ts';
import { imageIdOf, imageKey } from './image-names.ts';
import { prepareRecord } from './prepare-record.ts';
import { encodeImageRecord, requireField } from './record.ts';
import { decodeItem } from './sources/formats.ts';
import type { SourceItem } from './sources/source.ts';
import type { Variant } from './variants.ts';

export interface ConvertSettings {
  variant: Variant;
  keepOrder: boolean;
  prefix?: string;
}

export interface ConvertedImage {
  place: Place;
  key: string;
  value: Uint8Array;
  nbb: number;
  dim: number;
  reordered: boolean;
}

export const convertImages = defineTask(
  import.meta.url,
  'convertImages',
  (settings: ConvertSettings) =>
    (items: SourceItem[]): (ConvertedImage | { error: ErrorData })[] =>
      items.map((item) => {
        try {
          return withScratch(() => convertImage(item, settings));
        } catch (error) {
          return { error: toBoxwoodError(error, item.place).toData() };
        }
      }),
);

function convertImage(item: SourceItem, { variant, keepOrder, prefix }: ConvertSettings): ConvertedImage {
  const source = decodeItem(item);
  const { record, nbb, reordered } = prepareRecord(source.record, variant.rule, keepOrder);
  return {
    place: item.place,
    key: prefix ? prefixedKey(prefix, source.key) : source.key,
    value: encodeImageRecord(record, variant.compressed),
    nbb,
    dim: requireField(record, 'features').shape[1],
    reordered,
  };
}

function prefixedKey(prefix: string, name: string): string {
  const id = imageIdOf(name);
  if (id === undefined) throw new BoxwoodError('bad-key', '--prefix needs a name that ends in a number', { key: name });
  return imageKey(prefix, id);
}
