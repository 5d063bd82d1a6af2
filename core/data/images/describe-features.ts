// What `inspect` says about the features that image DBs are built from.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import type { ArrayJson } from '../../formats/arrays/array-values.ts';
import { FACT, type Description, type InspectOptions, type KindReader } from '../kind.ts';
import { arrayLines, describeArrays, recordToJson, type ArraysDescription } from './describe.ts';
import { keysWithFolders } from './distinct-keys.ts';
import { parseImageName, usualKey } from './image-names.ts';
import type { ImageRecord } from './record.ts';
import { discover } from './sources/discover.ts';
import { formatOf } from './sources/formats.ts';
import { recordOfRegions } from './sources/regions.ts';
import { resolveSources } from './sources/resolve.ts';
import { findImage, type Search } from './sources/scan.ts';
import type { PendingImage, SourceFile } from './sources/source.ts';
import { DEFAULT_RULE } from './variants.ts';

/** Any folder may be asked about, so this looks less far than a build does. */
const GLANCE = { depth: 2, looks: 100 };
/** Past both, the count of a source that has to be read through is estimated from its size. */
const COUNTED_BYTES = 64 << 20;
const COUNTING_MS = 300;

export interface FeaturesDescription extends Description, ArraysDescription {
  kind: 'features';
  format: string;
  countIsEstimate: boolean;
  /** Whether the first image has them. A threshold needs them. */
  hasConfidences: boolean;
  photos?: string;
}

export const featuresKind: KindReader = {
  async matches(path: string): Promise<boolean> {
    const [first] = discover(path, GLANCE).files;
    return first !== undefined && holdsFeatures(first);
  },

  async describe(path: string, _options: InspectOptions, context: Context): Promise<FeaturesDescription> {
    const { files, photos } = resolveSources([path], DEFAULT_RULE);
    const titles = new Set<string>();
    const started = performance.now();
    let search: Search<ReturnType<typeof asStored>> | undefined;
    let share = 1;
    // One bad image does not spoil the description of the others.
    for await (search of findImage(files, context, asStored)) {
      const { title, format, progress } = search.item;
      titles.add(title);
      if (!search.found && search.count > GLANCE.looks) break;
      const isLong =
        progress?.unit === 'bytes' && progress.done > COUNTED_BYTES && performance.now() - started > COUNTING_MS;
      if (isLong && !formatOf({ format }).isIndexed) share = progress.done / (progress.total as number);
      if (share < 1) break;
    }
    if (!search?.found) throw search?.failure ?? new BoxwoodError('empty-input', 'it holds no images');
    const { found, count, item } = search;
    const { key, record } = found;
    const arrays = describeArrays(record);
    const format = [...titles].join(', ');
    const countIsEstimate = share < 1;
    const hasConfidences = record.has('conf');
    const total = Math.round(count / share);
    const facts: [string, string][] = [
      ['Format', format],
      [
        'Images',
        countIsEstimate ? `≈ ${formatCount(total)}, from the first ${formatCount(count)}` : formatCount(total),
      ],
      ['Confidences', hasConfidences ? 'yes' : 'none: build with --num-bb N or --keep-all'],
      ['First image', [key, ...arrayLines(arrays)].join('\n')],
    ];
    if (item.progress?.unit === 'bytes' && item.progress.total)
      facts.splice(2, 0, [FACT.size, formatBytes(item.progress.total)]);
    if (photos) facts.push([FACT.photos, photos]);
    return {
      kind: 'features',
      title: 'Region features',
      format,
      count: total,
      countIsEstimate,
      hasConfidences,
      ...arrays,
      photos,
      facts,
    };
  },

  async record(
    path: string,
    key: string,
    _options: InspectOptions,
    context: Context,
  ): Promise<Record<string, ArrayJson>> {
    const wanted = parseImageName(key);
    const isWanted = ({ name, place }: PendingImage): boolean => {
      const { folders, stem, extension } = parseImageName(place.key ?? place.path?.replace(/\.gz$/i, '') ?? name);
      if (keysWithFolders({ folders, stem, extension }).includes(key)) return true;
      const inFolder = wanted.folders.every((folder, at) => folders.at(at - wanted.folders.length) === folder);
      const inFormat = !extension || !wanted.extension || extension === wanted.extension;
      return inFolder && inFormat && (stem === wanted.stem || usualKey(name) === key);
    };
    const { files } = resolveSources([path], DEFAULT_RULE);
    const take = (pending: PendingImage): ImageRecord | undefined =>
      isWanted(pending) ? asStored(pending).record : undefined;
    for await (const { item, found, failure } of findImage(files, context, take)) {
      if (failure) throw failure;
      if (item.progress) context.progress({ stage: 'Searching', ...item.progress });
      if (found) return recordToJson(found);
    }
    throw new BoxwoodError('unknown-key', 'no such image', { path, key });
  },
};

/** With UNITER's names, and before any sorting, narrowing or cut. Without an image size, boxes stay in pixels. */
function asStored({ name, decode }: PendingImage): { key: string; record: ImageRecord } {
  const decoded = decode();
  if ('record' in decoded) return { key: name, record: decoded.record };
  if (decoded.size || decoded.boxes.shape[1] !== 4) return { key: usualKey(name), record: recordOfRegions(decoded) };
  const [, ...rest] = recordOfRegions({ ...decoded, size: { width: 1, height: 1 } });
  return { key: usualKey(name), record: new Map([['boxes', decoded.boxes], ...rest]) };
}

/** A damaged file counts, so that `describe` says what is wrong. A damaged archive may hold anything. */
async function holdsFeatures(file: SourceFile): Promise<boolean> {
  try {
    return (await formatOf(file).holdsFeatures?.(file.path)) ?? true;
  } catch (error) {
    if (error instanceof BoxwoodError) return file.format !== 'archive' && error.code !== 'unknown-format';
    throw error;
  }
}
