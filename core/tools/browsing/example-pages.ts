// TFRecords have no index, so the window shows the first stretch of whichever files are chosen, and says so.
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { formatBytes } from '../../base/wording.ts';
import { featureNames, featureOf } from '../../data/tfrecords/checked-examples.ts';
import { typeOfValues } from '../../data/tfrecords/column-batch.ts';
import { addColumn, statsOf, type FeatureStats, type Tallies } from '../../data/tfrecords/statistics.ts';
import { photoType } from '../../formats/bytes/photo-type.ts';
import { asText, examplesOf } from '../../formats/tfrecord/examples.ts';
import { readTfRecords, type Chunk } from '../../formats/tfrecord/read-records.ts';
import type { FeatureValues } from '../../formats/tfrecord/tf-example.ts';
import { changeStamp } from '../../storage/open-cache.ts';
import { pageOf, type Page, type PageRange } from './page.ts';

/** Inflated, and held in the engine while they are looked at. */
const SAMPLE_BYTES = 64 << 20;
const VALUES_SHOWN = 24;
const CHARACTERS_SHOWN = 500;

interface Sample {
  stamp: string;
  chunks: Chunk[];
  count: number;
  isWhole: boolean;
  skipped: SkippedItem[];
}

let latest: Sample | undefined;

async function sampleOf(files: string[], { signal }: Context): Promise<Sample> {
  const stamp = files.map((file) => file + changeStamp(file)).join();
  if (latest?.stamp === stamp) return latest;
  const bad = new BadItems(true);
  const sample: Sample = { stamp, chunks: [], count: 0, isWhole: false, skipped: bad.skipped };
  let bytes = 0;
  for (const file of files) {
    for await (const chunk of readTfRecords(file, { bad, signal })) {
      if ((bytes += chunk.bytes.length) > SAMPLE_BYTES && sample.count > 0) return (latest = sample);
      sample.chunks.push(chunk);
      sample.count += chunk.goodRows.length;
    }
  }
  return (latest = { ...sample, isWhole: true });
}

export interface ExampleStats extends Pick<Sample, 'count' | 'isWhole' | 'skipped'> {
  features: (FeatureStats & { name: string })[];
}

export async function recordStats(files: string[], context: Context): Promise<ExampleStats> {
  const { chunks, count, isWhole, skipped } = await sampleOf(files, context);
  const tallies: Tallies = new Map();
  for (const { columns, bytes } of chunks) for (const column of columns) addColumn(tallies, column, bytes);
  const features = Array.from(tallies, ([name, tally]) => ({ name, ...statsOf(tally, count) }));
  return { count, isWhole, skipped, features: features.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

export interface ExampleCard {
  path: string;
  /** Within its file. */
  row: number;
  features: { name: string; type: string; preview: string }[];
  /** The first embedded picture. */
  photo?: Uint8Array;
}

export async function recordPage(files: string[], range: PageRange, context: Context): Promise<Page<ExampleCard>> {
  const { chunks, count } = await sampleOf(files, context);
  let chunkIndex = 0;
  let before = 0;
  let examples: ReturnType<typeof examplesOf> | undefined;
  return pageOf(count, range, (index) => {
    while (index >= before + chunks[chunkIndex].goodRows.length) {
      before += chunks[chunkIndex++].goodRows.length;
      examples = undefined;
    }
    const chunk = chunks[chunkIndex];
    const row = chunk.goodRows[index - before];
    const example = (examples ??= examplesOf(chunk))[row];
    const named = featureNames(example)
      .sort()
      .map((name) => ({ name, values: featureOf(example, name) }));
    const photo = named.flatMap(({ values }) => (Array.isArray(values) ? values : [])).find(photoType);
    return {
      ...chunk.placeOf(row),
      features: named.map(({ name, values }) => ({
        name,
        type: values ? `${typeOfValues(values)} [${values.length}]` : 'no kind',
        preview: previewOf(values),
      })),
      // A copy, or the whole chunk would travel with it.
      photo: photo && new Uint8Array(photo),
    };
  });
}

function previewOf(values: FeatureValues): string {
  if (!values?.length) return '–';
  const shown = Array.from(values.slice(0, VALUES_SHOWN) as ArrayLike<number | bigint | Buffer>, (value) => {
    if (typeof value === 'number') return String(Number(value.toPrecision(6)));
    if (typeof value === 'bigint') return String(value);
    return asText(value) ?? `${photoType(value) ?? 'binary'}, ${formatBytes(value.length)}`;
  }).join(', ');
  return shown.length > CHARACTERS_SHOWN || values.length > VALUES_SHOWN
    ? `${shown.slice(0, CHARACTERS_SHOWN)} …`
    : shown;
}
