import * as z from 'zod';
import { BoxwoodError } from '../../base/errors.ts';
import { counted, formatBytes, formatCount, formatFacts, formatTable } from '../../base/wording.ts';
import type { Kind } from '../../tools/inspection/kinds.ts';
import type { Written } from '../../tools/selection/write-selection.ts';
import { sampleChoiceFields } from '../dataset-fields.ts';
import { datasetAmong, givenFlag, refuseForDataset } from '../dataset-vector-fields.ts';
import {
  ADVANCED,
  ANY_DB,
  common,
  extraFile,
  field,
  flag,
  INPUT_FILE,
  INPUT_FOLDER,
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

const KINDS = {
  dataset: { title: 'Dataset', noun: 'sample', heading: 'Samples' },
  'image-db': { title: 'Image DB', noun: 'image', heading: 'Images' },
  'text-db': { title: 'Text DB', noun: 'text', heading: 'Texts' },
  vectors: { title: 'Vector store', noun: 'vector', heading: 'Vectors' },
};

/** The flags of `subset` that a dataset refuses, with what to do instead. */
const ONLY_FOR_DATABASES = [
  { names: ['minBoxes', 'maxBoxes'], hint: 'Use --where "box_count >= 10".' },
  { names: ['minTokens', 'maxTokens'], hint: 'Use --where "word_count(text) <= 60".' },
  { names: ['keyPattern', 'textPattern'], hint: `Use --where "id REGEXP '^val'", or the same with text.` },
  { names: ['label'], hint: 'Use --where with the field that holds the label.' },
  { names: ['disjointFrom'], hint: 'Run "boxwood dataset scan --against", and then use --where "leak IS NULL".' },
  { names: ['images', 'usedBy', 'wholeImages', ...Object.keys(variantFields(true))] },
];

const NOT_FOR_STORES = ONLY_FOR_DATABASES.flatMap(({ names }) => names).filter((name) => !name.endsWith('Pattern'));

const SOURCE = {
  ...INPUT_FOLDER,
  valueName: 'SOURCE',
  label: 'Source',
  accepts: ['dataset', 'image-db', 'text-db'] as Kind[],
};
const source = field(path, 'A dataset, an image DB or a text DB', SOURCE);
const words = z.array(z.string().min(1, 'must not be empty')).optional();
const bound = wholeNumber.optional();

function otherDatabases(help: string, label: string, accepts: Kind[]): z.ZodOptional<typeof paths> {
  return field(paths.optional(), help, { role: 'input', pick: 'folder', label, accepts });
}

/** A form suggests a place among those of the source's kind. */
function sameKindOutput(help: string, suffix: string, textEnding = '.db'): z.ZodString {
  const name = `{input}-${suffix}`;
  const suggestByKind = { dataset: `datasets/${name}`, 'image-db': `img_db/${name}`, vectors: `stores/${name}` };
  const suggest = `txt_db/${name}${textEnding}`;
  return field(path, help, { role: 'output', pick: 'folder', label: 'Output folder', suggest, suggestByKind });
}

type Made = Omit<Written, 'kind'> & { kind: keyof typeof KINDS };

function writtenFacts({ kind, path, count, bytes }: Made): [string, string][] {
  return [
    [KINDS[kind].title, path],
    ['Holds', `${counted(count, KINDS[kind].noun)}, ${formatBytes(bytes)}`],
  ];
}

function nextSteps({ kind, path }: Made): NextStep[] {
  if (kind === 'dataset') return [{ label: 'List the samples', operation: 'dataset list', input: { dataset: path } }];
  return [
    kind !== 'text-db'
      ? { label: 'Build an index', operation: 'index build', input: { sources: [path] } }
      : { label: 'Plan batches', operation: 'buckets', input: { text: [path] } },
  ];
}

const subset = defineOperation({
  name: 'subset',
  title: 'Make a subset',
  summary: 'Copy part of a dataset, a DB or a vector store: by ids, by filters, or at random',
  examples: [
    'boxwood subset pets --where "problem IS NULL" --fraction 0.1 --out pets_small',
    'boxwood subset txt_db/coco_train.db --fraction 0.1 --seed 1 --out txt_db/coco_small.db',
    'boxwood subset img_db/coco_train2014 --used-by txt_db/coco_small.db --out img_db/coco_small',
    'boxwood subset stores/photos --exclude duplicates/drop.txt --out stores/distinct',
  ],
  mode: 'job',
  positionals: ['source'],
  input: z.object({
    source: field(path, 'A dataset, an image DB, a text DB or a vector store', {
      ...SOURCE,
      accepts: [...SOURCE.accepts, 'vectors'],
    }),
    out: sameKindOutput('The new dataset, text DB or store, or the folder for the new image DB variant', 'subset'),
    ...sampleChoiceFields,
    count: field(
      positiveInteger.optional(),
      "Draw this many at random; an image's texts stay together, and so do duplicates",
    ),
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
  async run(input, context) {
    const dataset = await datasetAmong([input.source], input);
    if ((await import('../../data/vectors/store/vector-store.ts')).isStore(input.source)) {
      const unfit = givenFlag(input, NOT_FOR_STORES);
      if (unfit) throw new BoxwoodError('usage', `${unfit} does not apply to a vector store`, { path: input.source });
      return (await import('../../tools/selection/subset-store.ts')).subsetStore(input, context);
    }
    if (!dataset) return (await import('../../tools/selection/subset.ts')).makeSubset(input, context);
    for (const { names, hint } of ONLY_FOR_DATABASES) refuseForDataset(input, names, dataset, hint);
    return (await import('../../tools/selection/subset-samples.ts')).subsetSamples(input, context);
  },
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
    out: sameKindOutput(OUT_HELP, 'merged'),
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
  title: 'Split into parts',
  summary:
    "Divide a dataset or a DB into parts, at random or by id lists, keeping duplicates and an image's texts together",
  examples: [
    'boxwood split pets --where "problem IS NULL" --fractions 0.8 0.1 0.1 --out pets_split',
    'boxwood split txt_db/coco.db --fractions 0.8 0.1 0.1 --seed 1 --out txt_db/coco_split',
    'boxwood split img_db/flickr30k --lists val.txt test.txt --out img_db/flickr30k_split',
  ],
  mode: 'job',
  positionals: ['source'],
  input: z.object({
    source,
    out: sameKindOutput('The folder for the parts', 'split', ''),
    ...sampleChoiceFields,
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
  async run(input, context) {
    const dataset = await datasetAmong([input.source], input);
    if (!dataset) return (await import('../../tools/selection/split.ts')).splitDatabase(input, context);
    refuseForDataset(input, Object.keys(variantFields(true)), dataset);
    return (await import('../../tools/selection/split-samples.ts')).splitSamples(input, context);
  },
  outputs: ({ path, parts }) => [path, ...parts.map((part) => part.path)],
  present: ({ kind, parts }) =>
    formatTable([
      ['Part', KINDS[kind].heading, 'Path'],
      ...parts.map(({ name, count, path }) => [name, formatCount(count), path]),
    ]),
  next: ({ parts }) => [
    { label: 'Check the parts', operation: 'check', input: { paths: parts.map(({ path }) => path) } },
  ],
});

export const selectionOperations = [subset, merge, split] as const;
