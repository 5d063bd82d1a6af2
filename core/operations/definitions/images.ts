import * as z from 'zod';
import { formatRange } from '../../base/histogram.ts';
import { counted, formatBytes, formatFacts } from '../../base/wording.ts';
import { ruleOf } from '../../images/variants.ts';
import { common, field, flag, histogramResult, outputFolder, path, paths, skippedResult } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { variantFields } from '../variant-fields.ts';

const build = defineOperation({
  name: 'images build',
  title: 'Build image DB',
  summary: 'Build a variant of an image DB from region features',
  examples: [
    'boxwood images build features/coco_train2014 --out img_db/coco_train2014 --photos train2014',
    'boxwood images build features/flickr30k --out img_db/flickr30k --num-bb 36 --compress',
  ],
  mode: 'job',
  positionals: ['sources'],
  input: z.object({
    sources: field(paths, 'Feature files, or folders of them', {
      role: 'input',
      valueName: 'SOURCE',
      label: 'Features',
      accepts: ['features'],
    }),
    out: outputFolder('The folder that holds the variants; others in it are left alone'),
    photos: field(path.optional(), 'A folder of the photos, on which the window draws the boxes', {
      role: 'input',
      pick: 'folder',
    }),
    ...variantFields(false),
    prefix: field(z.string().min(1).optional(), 'Name each key PREFIX_<12-digit id>.npz, such as coco_train2014', {
      label: 'Key prefix',
      advanced: true,
    }),
    keepOrder: flag('Keep boxes in their source order, even where it is not by confidence', { advanced: true }),
    skipBad: common.skipBad,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({
    path: z.string(),
    root: z.string(),
    variant: z.string(),
    count: z.number(),
    dim: z.number(),
    boxes: histogramResult,
    bytes: z.number(),
    skipped: skippedResult,
  }),
  async run(input, context) {
    const { buildImageDb } = await import('../../images/build.ts');
    return buildImageDb({ ...input, variant: { rule: ruleOf(input), compressed: input.compress } }, context);
  },
  present: (result) =>
    formatFacts([
      ['Image DB', result.path],
      ['Holds', `${counted(result.count, 'image')}, ${result.dim} features a box, ${formatBytes(result.bytes)}`],
      ['Boxes', formatRange(result.boxes)],
    ]),
  next: (result) => [
    { label: 'Build a text DB', operation: 'text build', input: { images: result.path } },
    { label: 'Build an index', operation: 'index build', input: { sources: [result.path] } },
  ],
});

export const imageOperations = [build] as const;
