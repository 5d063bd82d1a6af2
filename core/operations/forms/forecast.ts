// What a designed form will act on and make. The figures come from the job's own planning, and nothing is written.
import { basename } from 'node:path';
import type * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { isFolder, sizeOnDisk } from '../../base/files.ts';
import { counted, formatBytes, formatCount, formatShare, someOf } from '../../base/wording.ts';
import { hasFilter } from '../../data/datasets/attachments.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { requireSomeRows } from '../../data/datasets/keying.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import type { FeaturesDescription } from '../../data/images/describe-features.ts';
import { isImageDb } from '../../data/images/locate.ts';
import { describeRule, ruleOf } from '../../data/images/variants.ts';
import { withTextDb } from '../../data/text/text-db.ts';
import { displayName } from '../../tools/browsing/display-name.ts';
import { inspectPath } from '../../tools/inspection/inspect.ts';
import type { PackagePreview } from '../../tools/packages/preview.ts';
import { datasetAmong } from '../dataset-vector-fields.ts';
import type { bucketOperations } from '../definitions/buckets.ts';
import type { imageOperations } from '../definitions/images.ts';
import type { indexOperations } from '../definitions/indexes.ts';
import type { packageOperations } from '../definitions/packages.ts';
import type { selectionOperations } from '../definitions/selection.ts';
import type { textOperations } from '../definitions/text.ts';
import { designIn } from '../index-fields.ts';

export interface Forecast {
  sentence: string;
  /** The first is the one that matters most. */
  facts: [string, string][];
  /** How many photos or images it reads. */
  count?: number;
  /** Of an index: whether its source has regions. */
  hasRegions?: boolean;
  package?: PackagePreview;
}

/** Planning more would keep the window's other questions waiting. */
const MOST_TEXTS_PLANNED = 1_000_000;

/** In a smaller DB, the pages that any DB has outweigh its records. */
const LEAST_BYTES_ESTIMATED = 1 << 20;

const namesOf = (paths: string[]): string => someOf(paths.map(displayName), 3);

/** `the 19 samples of pets that the filter keeps`. */
function samplesOf(path: string, choice: SampleChoice): Promise<{ count: number; words: string }> {
  return withDataset(path, 'read', (dataset) => {
    const count = requireSomeRows(dataset, chosenRows(dataset, choice)).length;
    const kept = hasFilter(choice) ? ' that the filter keeps' : '';
    return { count, words: `the ${counted(count, 'sample')} of ${displayName(path)}${kept}` };
  });
}

type Definition = (
  | typeof bucketOperations
  | typeof imageOperations
  | typeof indexOperations
  | typeof packageOperations
  | typeof selectionOperations
  | typeof textOperations
)[number];
type Forecasts = {
  [One in Definition as One['name']]?: (input: z.output<One['input']>, context: Context) => Promise<Forecast>;
};

export const FORECASTS: Forecasts = {
  async 'images extract'(input) {
    const { source, model } = input;
    let photos: { count: number; words: string };
    if (isDataset(source)) photos = await samplesOf(source, input);
    else {
      const { names, reader } = (await import('../../tools/extraction/photo-source.ts')).photosAt(source);
      reader.close();
      photos = { count: names.length, words: `the ${counted(names.length, 'photo')} of ${displayName(source)}` };
    }
    return {
      sentence: `Runs ${basename(model)} on ${photos.words}, and makes an image DB of every box that it finds.`,
      facts: [[isDataset(source) ? 'Samples' : 'Photos', formatCount(photos.count)]],
      count: photos.count,
    };
  },

  async 'images build'(input, context) {
    const { resolveSources } = await import('../../data/images/sources/resolve.ts');
    const { sources } = input;
    const rule = ruleOf(input);
    const described = sources.length === 1 && inspectPath(sources[0], { among: ['image-db', 'features'] }, context);
    // A description looks less far than a build, so the build's own search decides that there is nothing.
    const about = described ? ((await described.catch(() => undefined)) as Partial<FeaturesDescription>) : undefined;
    if (!about) resolveSources(sources, rule);
    const images = about?.count
      ? `${about.countIsEstimate ? 'about' : 'the'} ${counted(about.count, 'image')}`
      : 'the images';
    const boxes = rule.mode === 'threshold' ? `boxes with ${describeRule(rule)} each` : describeRule(rule);
    return {
      sentence: `Makes ${input.compress ? 'a compressed' : 'an'} image DB of ${images} of ${namesOf(sources)}, keeping ${boxes}.`,
      facts: [],
      count: about?.count,
    };
  },

  async 'text build'(input) {
    const dataset = await datasetAmong(input.files, input);
    if (dataset) await (await import('../../data/text/sources/dataset.ts')).recognizeDataset(dataset, input);
    const samples = dataset === undefined ? undefined : await samplesOf(dataset, input);
    const matched = input.images ? `, and matches each to its image in ${displayName(input.images)}` : '';
    return {
      sentence: `Makes a text DB of the texts of ${samples?.words ?? namesOf(input.files)}${matched}.`,
      facts: samples ? [['Samples', formatCount(samples.count)]] : [],
    };
  },

  async buckets(input, context) {
    const { text, maxTokens, epochs = 1, world } = input;
    const total = text.reduce((sum, path) => sum + withTextDb(path, ({ count }) => count), 0);
    const runs = [epochs > 1 && counted(epochs, 'epoch'), world > 1 && counted(world, 'GPU')].filter(Boolean);
    const into = `batches of at most ${counted(maxTokens, 'token')}${runs.length > 0 ? `, for ${runs.join(' on ')}` : ''}`;
    const sentence = `Deals the ${counted(total, 'text')} of ${namesOf(text)} into ${into}.`;
    if (total > MOST_TEXTS_PLANNED) return { sentence, facts: [] };
    const { makePlan } = await import('../../data/plans/make-plan.ts');
    const { stats, skipped } = await makePlan({ ...input, out: undefined, epochs: 1 }, context);
    const facts: [string, string][] = [
      [epochs > 1 ? 'Batches in the first epoch' : 'Batches', formatCount(stats.batches)],
      ['Padding', formatShare(stats.padding)],
      ['Budget used', formatShare(stats.budgetUse)],
    ];
    if (stats.tooLong > 0) facts.push(['Too long', counted(stats.tooLong, 'text')]);
    if (skipped.length > 0) facts.push(['Skipped', counted(skipped.length, 'text')]);
    return { sentence, facts };
  },

  async 'index build'(input, context) {
    const { estimateIndex } = await import('../../data/indexes/build.ts');
    const design = await designIn(input, context);
    const { count, dim, factory, exact, bytes, exactBytes, candidates } = await estimateIndex(design, context);
    const hasRegions = design.parts[0].sources.some(isImageDb);
    const noun = !hasRegions ? 'vector' : input.pool === 'regions' ? 'region' : 'whole photo';
    const kept = hasFilter(input) ? ' that the filter keeps' : '';
    const metric = { cosine: 'cosine similarity', ip: 'inner product', l2: 'Euclidean distance' }[input.metric];
    const facts: [string, string][] = [
      ['Expected memory', bytes === undefined ? 'Not known for this type' : `≈ ${formatBytes(bytes)}`],
      [
        'Type',
        `${candidates ? `The quickest of ${candidates.length} types` : factory} (${exact ? 'exact' : 'approximate'})`,
      ],
      ['Vectors', `${formatCount(count)}, each of ${counted(dim, 'dimension')}`],
    ];
    if (!exact && bytes !== undefined && exactBytes) {
      facts.push([
        'Size',
        `${formatShare(bytes / exactBytes)} of an exact index, which takes ≈ ${formatBytes(exactBytes)}`,
      ]);
    }
    const what = `the ${counted(count, noun)} of ${namesOf(input.sources)}${kept}`;
    return {
      sentence: `Makes an ${exact ? 'exact' : 'approximate'} index of ${what}, searched by ${metric}.`,
      facts,
      hasRegions,
    };
  },

  async subset(input, context) {
    const { source } = input;
    const ofDataset = isDataset(source);
    const ofStore = (await import('../../data/vectors/store/vector-store.ts')).isStore(source);
    const { count, total } = await (ofDataset
      ? (await import('../../tools/selection/subset-samples.ts')).countSampleSubset(input, context)
      : ofStore
        ? (await import('../../tools/selection/subset-store.ts')).countStoreSubset(input, context)
        : (await import('../../tools/selection/subset.ts')).countSubset(input, context));
    const [noun, made] = ofDataset
      ? ['sample', 'dataset']
      : ofStore
        ? ['vector', 'store']
        : isImageDb(source)
          ? ['image', 'image DB']
          : ['text', 'text DB'];
    const isDrawn = (input.count ?? input.fraction) !== undefined;
    const how = input.invert ? 'other ' : isDrawn ? 'random ' : (input.ids ?? input.id) ? 'selected ' : '';
    const kept = hasFilter(input) && !input.invert ? ' that the filter keeps' : '';
    const what = `${count === total && count > 1 ? 'all ' : kept && !how ? 'the ' : ''}${counted(count, how + noun)}`;
    const facts: [string, string][] = [
      ['Kept', `${formatCount(count)} of ${counted(total, noun)}`],
      ['Left out', counted(total - count, noun)],
    ];
    // A folder of variants weighs more than the one that is copied.
    const isOneDb = !ofDataset && isFolder(source) && (noun === 'text' || displayName(source) !== basename(source));
    const bytes = isOneDb ? (sizeOnDisk(source) * count) / total : 0;
    if (bytes >= LEAST_BYTES_ESTIMATED) facts.push(['Size', `≈ ${formatBytes(bytes)}`]);
    if (ofDataset) facts.push(['Photos', 'Linked, not copied']);
    return { sentence: `Copies ${what} of ${displayName(source)}${kept} into a new ${made}.`, facts };
  },

  async export(input, context) {
    const preview = await (await import('../../tools/packages/preview.ts')).previewPackage(input, context);
    const { items, leftOut, sourceBytes } = preview;
    const kinds = [...Map.groupBy(items, ({ title }) => title.replace(/^\w/, (first) => first.toLowerCase()))];
    const parts = kinds.map(([title, { length }]) => counted(length, title, title === 'index' ? 'indexes' : undefined));
    const nouns: Record<string, string | undefined> = { dataset: 'sample', 'text-db': 'text' };
    const gone = leftOut.map(({ kind, count }) => counted(count, nouns[kind] ?? 'image'));
    const list = new Intl.ListFormat('en-GB');
    const without = gone.length > 0 ? `, without ${list.format(new Set(gone))}` : '';
    return {
      sentence: `Packs ${list.format(parts)} into one file${without}. They take ${formatBytes(sourceBytes)} on disk now.`,
      facts: [],
      package: preview,
    };
  },
};
