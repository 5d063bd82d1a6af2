import * as z from 'zod';
import { formatRange, type Histogram } from '../../base/histogram.ts';
import { counted, formatBytes, formatFacts, formatCount, formatShare, formatTable } from '../../base/wording.ts';
import { formatRenamed } from '../../data/images/match-ways.ts';
import { ruleOf } from '../../data/images/variants.ts';
import {
  ADVANCED,
  buildFields,
  common,
  field,
  flag,
  INPUT_FILE,
  INPUT_FOLDER,
  outputFolder,
  path,
  paths,
  positiveInteger,
} from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { prefixField, variantFields } from '../variant-fields.ts';
import { extract } from './images-extract.ts';

const namingFields = {
  prefix: prefixField,
  annotations: field(paths.optional(), "COCO JSON that gives the images' sizes, and names for bare ids", {
    ...INPUT_FILE,
    label: 'Image sizes from',
    advanced: true,
  }),
};

const sourceField = field(path, 'Features in any layout, or an image DB', {
  role: 'input',
  valueName: 'SOURCE',
  label: 'Features',
  accepts: ['features', 'image-db'],
});

const build = defineOperation({
  name: 'images build',
  title: 'Build image DB',
  summary: 'Build a variant of an image DB from region features',
  examples: [
    'boxwood images build features/coco_train2014 --out img_db/coco_train2014 --photos train2014',
    'boxwood images build features/flickr30k --out img_db/flickr30k --num-bb 36 --compress',
    'boxwood images build train2014_obj36.tsv --out img_db/coco_train2014',
    'boxwood images build img_db/vg --out img_db/vg --conf-th 0.4',
  ],
  mode: 'job',
  positionals: ['sources'],
  input: z.object({
    sources: field(paths, 'npz, npy, TSV, HDF5 or LMDB features, folders or archives of them, or an image DB', {
      role: 'input',
      valueName: 'SOURCE',
      label: 'Features',
      accepts: ['features', 'image-db'],
    }),
    out: outputFolder('The folder that holds the variants; others in it are left alone', 'img_db/{input}'),
    photos: field(path.optional(), 'A folder of the photos, on which the window draws the boxes', INPUT_FOLDER),
    ...variantFields(false),
    ...namingFields,
    featureType: field(
      z.enum(['float16', 'float32', 'float64']).optional(),
      "The type of a TSV's features, which the file does not state; float32 unless given",
      { label: 'Type of TSV features', advanced: true },
    ),
    keepOrder: flag('Keep boxes in their source order, even where it is not by confidence', ADVANCED),
    ...buildFields,
    encoding: common.encoding,
  }),
  async run(input, context) {
    const { buildImageDb } = await import('../../data/images/build.ts');
    return buildImageDb({ ...input, variant: { rule: ruleOf(input), compressed: input.compress } }, context);
  },
  present: (result) =>
    formatFacts([
      ['Image DB', result.path],
      ['Holds', `${counted(result.count, 'image')}, ${result.dim} features a box, ${formatBytes(result.bytes)}`],
      ['Boxes', formatRange(result.boxes)],
      ['Longer keys', formatRenamed(result.renamed)],
      [
        'Not stored',
        result.dropped.map(({ name, images }) => `${name} (${counted(images, 'image')})`).join(', ') || undefined,
      ],
    ]),
  next: (result) => [
    { label: 'Build a text DB', operation: 'text build', input: { images: result.path } },
    { label: 'Build an index', operation: 'index build', input: { sources: [result.path] } },
  ],
});

const thresholds = defineOperation({
  name: 'images thresholds',
  title: 'Explore thresholds',
  summary: 'Show the box counts and the size that a threshold gives, without building',
  examples: ['boxwood images thresholds features/coco_train2014 --conf-th 0.3 --min-bb 10 --max-bb 60'],
  mode: 'query',
  positionals: ['source'],
  input: z.object({
    source: sourceField,
    ...variantFields(false),
    ...namingFields,
    skipBad: common.skipBad,
    threads: common.threads,
  }),
  async run(input, context) {
    const { exploreThresholds } = await import('../../data/images/thresholds.ts');
    return exploreThresholds({ ...input, variant: { rule: ruleOf(input), compressed: input.compress } }, context);
  },
  present(result, input) {
    const hasLimits = ruleOf(input).mode === 'threshold';
    const facts = formatFacts([
      ['Variant', result.variant],
      ['Images', formatCount(result.count)],
      ['Boxes', formatRange(result.histogram)],
      ['At the minimum', hasLimits ? formatShare(result.shareAtMin) : undefined],
      ['At the maximum', hasLimits ? formatShare(result.shareAtMax) : undefined],
      ['Short of boxes', result.shortImages > 0 ? counted(result.shortImages, 'image') : undefined],
      ['Size', `≈ ${formatBytes(result.plainBytes)} plain, ≈ ${formatBytes(result.compressedBytes)} compressed`],
      ['Note', result.limitedBy],
    ]);
    return `${facts}\n\n${formatBars(result.histogram)}`;
  },
  next: (_result, { source, ...flags }) => [
    { label: 'Build this variant', operation: 'images build', input: { sources: [source], ...flags } },
  ],
});

const MOST_BARS = 12;
const LONGEST_BAR = 40;

function formatBars({ min, max, counts }: Histogram): string {
  const width = Math.ceil(counts.length / MOST_BARS);
  const bins = Array.from({ length: Math.ceil(counts.length / width) }, (_, bin) => ({
    ends: new Set([min + bin * width, Math.min(max, min + (bin + 1) * width - 1)]),
    images: counts.slice(bin * width, (bin + 1) * width).reduce((sum, count) => sum + count, 0),
  }));
  const most = Math.max(...bins.map(({ images }) => images));
  const rows = bins.map(({ ends, images }) => [
    [...ends].join('–'),
    formatCount(images),
    '█'.repeat(Math.ceil((images / most) * LONGEST_BAR)),
  ]);
  return formatTable([['Boxes', 'Images', ''], ...rows]);
}

const { compress: _compress, ...ruleFields } = variantFields(true);

const compression = defineOperation({
  name: 'images compression',
  title: 'Compare plain and compressed',
  summary: 'Measure the size and read speed of the plain and the compressed variant on a sample',
  examples: ['boxwood images compression features/coco_train2014 --sample 500'],
  mode: 'job',
  positionals: ['source'],
  input: z.object({
    source: sourceField,
    sample: field(positiveInteger.default(200), 'How many images to measure, from the start', {
      label: 'Images to measure',
    }),
    ...ruleFields,
    annotations: namingFields.annotations,
    skipBad: common.skipBad,
    threads: common.threads,
  }),
  async run(input, context) {
    const { compareEncodings } = await import('../../data/images/compare-encodings.ts');
    return compareEncodings({ ...input, rule: ruleOf(input) }, context);
  },
  present({ count, plain, compressed, sizeRatio, breakEvenBytesPerSecond: breakEven }) {
    const row = (name: string, cost: typeof plain): string[] => [
      name,
      formatBytes(cost.bytesPerImage),
      formatCount(cost.imagesPerSecond),
    ];
    return [
      formatTable([['', 'Per image', 'Images read/s'], row('Plain', plain), row('Compressed', compressed)]),
      '',
      `Compressed takes ${formatShare(sizeRatio)} of the space, over ${counted(count, 'image')} read from memory on one thread.`,
      ...(breakEven ? [`It is the quicker one from a disk slower than ${formatBytes(breakEven)}/s.`] : []),
    ].join('\n');
  },
});

export const imageOperations = [extract, build, thresholds, compression] as const;
