// The part of a build that runs on worker threads: source items in, encoded records out.
import { defineTask } from '../../base/threads/tasks.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { prepareRecord } from './prepare-record.ts';
import { encodeImageRecord, requireField, type ImageRecord } from './record.ts';
import type { Naming } from './sources/naming.ts';
import { forEachImage } from './sources/scan.ts';
import type { Variant } from './variants.ts';

export interface ConvertSettings {
  variant: Variant;
  keepOrder: boolean;
  naming: Naming;
  /** The source variants that have the wanted rule, whose counts and order stand. */
  alreadyCut: string[];
}

export interface ConvertedImage {
  bytes: Uint8Array;
  nbb: number;
  reordered: boolean;
  hasBoxOutside: boolean;
}

export const convertImages = defineTask(
  import.meta.url,
  'convertImages',
  ({ variant, keepOrder, naming, alreadyCut }: ConvertSettings) =>
    forEachImage(naming, (image, { path = '' }): ConvertedImage => {
      const isCut = alreadyCut.includes(path);
      const { record, nbb, reordered } = prepareRecord(
        image.record,
        variant.rule,
        keepOrder || isCut,
        isCut ? image.nbb : undefined,
      );
      return {
        bytes: encodeImageRecord(record, variant.compressed),
        nbb,
        reordered,
        hasBoxOutside: hasBoxOutside(record),
      };
    }),
);

/** Detectors overshoot the edge by a few pixels. A wrong image size overshoots by more. */
export const EDGE_TOLERANCE = 0.02;

function hasBoxOutside(record: ImageRecord): boolean {
  return toFloat32(requireField(record, 'norm_bb')).some(
    (value) => value < -EDGE_TOLERANCE || value > 1 + EDGE_TOLERANCE,
  );
}
