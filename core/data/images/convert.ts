// The part of a build that runs on worker threads: source items in, encoded records out.
import { defineTask } from '../../base/threads/tasks.ts';
import type { ConvertedImage } from '../../native/kernels.ts';
import { cutRecord } from './cut-record.ts';
import type { Naming } from './sources/naming.ts';
import { forEachImage } from './sources/scan.ts';
import type { Variant } from './variants.ts';

export interface ConvertSettings {
  variant: Variant;
  keepOrder: boolean;
  naming: Naming;
  /** The source variants that have the wanted rule, whose box counts and order are kept. */
  alreadyCut: string[];
}

export const convertImages = defineTask(
  import.meta.url,
  'convertImages',
  ({ variant, keepOrder, naming, alreadyCut }: ConvertSettings) =>
    forEachImage(naming, ({ record, nbb }, { path = '' }): ConvertedImage => {
      const isCut = alreadyCut.includes(path);
      const keptCount = isCut ? nbb : undefined;
      const rule: Variant['rule'] = keptCount === undefined ? variant.rule : { mode: 'fixed', numBb: keptCount };
      const { bytes, reordered, hasBoxOutside, ...cut } = cutRecord(record, { ...variant, rule }, keepOrder || isCut);
      return { bytes, nbb: keptCount ?? cut.nbb, reordered, hasBoxOutside };
    }),
);
