import * as z from 'zod';
import { counted, formatBytes, formatCount, formatFacts, formatTable } from '../../base/wording.ts';
import type { Kind } from '../../tools/inspection/kinds.ts';
import type { Written } from '../../tools/selection/write-selection.ts';
import {
  ADVANCED,
  ANY_DB,
  common,
  extraFile,
  field,
  flag,
  INPUT_FILE,
  outputFolder,
  path,
  paths,
  positiveInteger,
  share,
  wholeNumber,
} from '../fields.ts';
import { defineOperation } from '../operation.ts';
import type { NextStep } from '../spec.ts';
import { variantFields } from '../variant-fields.ts';

const OUT_HELP = 'The new text DB, or the folder in which to put the new image DB variant';

const source = field(path, 'An image DB or a text DB', { ...ANY_DB, label: 'DB' });
const words = z.array(z.string().min(1, 'must not be empty')).optional();
const bound = wholeNumber.optional();

function otherDatabases(help: string, label: string, accepts: Kind[]): z.ZodOptional<typeof paths> {
  return field(paths.optional(), help, { role: 'input', pick: 'folder', label, accepts });
}

function writtenFacts({ kind, path, count, bytes }: Written): [string, string][] {
  return [
    [kind === 'image-db' ? 'Image DB' : 'Text DB', path],
    ['Holds', `${counted(count, kind === 'image-db' ? 'image' : 'text')}, ${formatBytes(bytes)}`],
  ];
}

function nextSteps({ kind, path }: Written): NextStep[] {
  return [
    kind === 'image-db'
      ? { label: 'Build an index', operation: 'index build', input: { sources: [path] } }
      : { label: 'Plan batches', operation: 'buckets', input: { text: [path] } },
  ];
}

const subset = defineOperation({
  name: 'subset',
  title: 'Make a subset',
  summary: 'Copy part of a DB: by ids, by filters, or at random',
  examples: [
    'boxwood subset txt_db/coco_train.db --fraction 0.1 --seed 1 --out txt_db/coco_small.db',
    'boxwood subset img_db/coco_train2014 --used-by txt_db/coco_small.db --out img_db/coco_small',
  ],
  mode: 'job',
  positionals: ['source'],
  input: z.object({
    source,
    out: outputFolder(OUT_HELP, 'txt_db/{input}'),
    count: field(positiveInteger.optional(), "Draw this many at random; an image's texts stay together"),
    fraction: field(share.optional(), 'Draw this share at random'),
    ids: field(path.optional(), 'Keep these: a file with an id on each line, or a JSON list', {
      ...INPUT_FILE,
      label: 'Id list',
    }),
    id: field(words, 'Keep these ids', { label: 'Ids', valueName: 'ID', advanced: true }),
    exclude: extraFile('Leave out the ids in this file', { label: 'Exclusion list' }),
    encoding: common.encoding,
    excludeId: field(words, 'Leave out these ids', { label: 'Ids to leave out', valueName: 'ID', advanced: true }),
    images: otherDatabases('Keep the texts whose images are in these image DBs', 'Images are in', ['image-db']),
    usedBy: otherDatabases('Keep the images that these text DBs use', 'Used by', ['text-db']),
    disjointFrom: otherDatabases('Leave out what shares an image with these DBs', 'Shares no image with', [
      'image-db',
      'text-db',
    ]),
    minBoxes: field(bound, 'Keep images with at least this many boxes, or their texts', ADVANCED),
    maxBoxes: field(bound, 'Keep images with at most this many boxes, or their texts', ADVANCED),
    minTokens: field(bound, 'Keep texts with at least this many tokens', ADVANCED),
    maxTokens: field(bound, 'Keep texts with at most this many tokens', ADVANCED),
    keyPattern: field(z.string().optional(), 'Keep keys or ids that match, in any case', {
      valueName: 'REGEX',
      advanced: true,
    }),
    textPattern: field(z.string().optional(), 'Keep texts that match, in any case', {
      valueName: 'REGEX',
      advanced: true,
    }),
    label: field(words, 'Keep texts with one of these labels or answers, by name or number', ADVANCED),
    wholeImages: flag("Add the other texts of each chosen text's image", ADVANCED),
    invert: flag('Keep the rest instead', ADVANCED),
    ...variantFields(true),
    seed: common.seed,
    skipBad: common.skipBad,
    force: common.force,
  }),
  run: async (input, context) => (await import('../../tools/selection/subset.ts')).makeSubset(input, context),
  present: (result) => formatFacts([...writtenFacts(result), ['Left out', formatCount(result.total - result.count)]]),
  next: nextSteps,
});

const merge = defineOperation({
  name: 'merge',
  title: 'Merge DBs',
  summary: 'Join image DBs, or text DBs, into one',
  examples: ['boxwood merge txt_db/vqa_train.db txt_db/vqa_val.db --out txt_db/vqa_trainval.db'],
  mode: 'job',
  positionals: ['sources'],
  input: z.object({
    sources: field(z.array(path).min(2, 'needs at least two DBs'), 'DBs of one kind', { ...ANY_DB, label: 'DBs' }),
    out: outputFolder(OUT_HELP, 'txt_db/{input}'),
    keepFirst: flag('Where keys clash, keep the record of the first DB', { label: 'Keep the first of clashing keys' }),
    ...variantFields(true),
    force: common.force,
  }),
  run: async (input, context) => (await import('../../tools/selection/merge.ts')).mergeDatabases(input, context),
  present: (result) =>
    formatFacts([
      ...writtenFacts(result),
      ['Left out', result.duplicates > 0 ? counted(result.duplicates, 'repeated key') : undefined],
    ]),
  next: nextSteps,
});

const split = defineOperation({
  name: 'split',
  title: 'Split a DB',
  summary: "Divide a DB into parts, at random or by id lists, keeping an image's texts together",
  examples: [
    'boxwood split txt_db/coco.db --fractions 0.8 0.1 0.1 --seed 1 --out txt_db/coco_split',
    'boxwood split img_db/flickr30k --lists val.txt test.txt --out img_db/flickr30k_split',
  ],
  mode: 'job',
  positionals: ['source'],
  input: z.object({
    source,
    out: outputFolder('The folder for the parts', 'txt_db/{input}'),
    fractions: field(
      z.array(z.number('must be numbers').gt(0, 'must be above 0')).min(2, 'needs two or more').optional(),
      'The share of each random part, such as 0.8 0.1 0.1',
    ),
    parts: field(z.int().min(2, 'must be at least 2').max(10_000).optional(), 'This many random parts of equal size'),
    lists: field(paths.optional(), 'A file of ids for each part; what none names goes to "rest"', {
      ...INPUT_FILE,
      label: 'Id lists',
    }),
    encoding: common.encoding,
    names: field(words, "The parts' names (default: train, val, test; part0, …; or the lists' names)", {
      valueName: 'NAME',
    }),
    ...variantFields(true),
    seed: common.seed,
    skipBad: common.skipBad,
    force: common.force,
  }),
  run: async (input, context) => (await import('../../tools/selection/split.ts')).splitDatabase(input, context),
  outputs: ({ path, parts }) => [path, ...parts.map((part) => part.path)],
  present: ({ kind, parts }) =>
    formatTable([
      ['Part', kind === 'image-db' ? 'Images' : 'Texts', 'Path'],
      ...parts.map(({ name, count, path }) => [name, formatCount(count), path]),
    ]),
  next: ({ parts }) => [
    { label: 'Check the parts', operation: 'check', input: { paths: parts.map(({ path }) => path) } },
  ],
});

export const selectionOperations = [subset, merge, split] as const;
