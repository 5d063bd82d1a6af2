// WebDataset shards, which img2dataset writes too.
import { join, sep } from 'node:path';
import { checkpoint, type Context } from '../../../base/context.ts';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFolder } from '../../../base/files.ts';
import { mapInWorkers, threadCount } from '../../../base/threads/pool.ts';
import { counted } from '../../../base/wording.ts';
import type { NewSample } from '../../../data/datasets/sample.ts';
import { isPhotoName, sharedDepth } from '../../../data/images/image-names.ts';
import { tarHead } from '../../../formats/archives/tar.ts';
import { readHead } from '../../../formats/bytes/file-source.ts';
import { isGzip } from '../../../formats/bytes/gzip.ts';
import { whyUnknown } from '../../../formats/bytes/why-unknown.ts';
import { openFileTree } from '../file-tree.ts';
import type { Intake, SampleFormat, SourceFlags } from '../format.ts';
import { sampleOfFiles } from '../sample-files.ts';
import { splitsNamedBy } from '../splits.ts';
import { repeatedField, type Departures, type FileGroup } from './grouping.ts';
import type { Shard } from './members.ts';
import { readShard, unpackGroups } from './read-shard.ts';

const SHARD_NAME = /\.(tar(\.(gz|bz2|xz|zst))?|tgz)$/i;
/** One thread writes the dataset, and keeps up with no more readers than these. */
const MOST_READERS = 3;
const SAMPLES_BETWEEN_CHECKS = 256;
/** At most, as a rule. */
const FILES_OF_A_SAMPLE = 8;

const WARNINGS: Record<keyof Departures, (samples: string, key: string) => string> = {
  scattered: (samples, key) =>
    `The members of ${samples} are not adjacent, such as those of "${key}". They are joined by their key here, which the webdataset library would not do.`,
  dotted: (samples, key) =>
    `The id of ${samples} has a dot, such as "${key}". It is kept whole here, where the webdataset library would cut it.`,
};

export const shardFormat: SampleFormat = {
  title: 'WebDataset shards',
  obeys: ['idField', 'textField'],
  claim: (paths) => paths.filter((path) => shardsIn(path).length > 0),
  parts: shardsIn,
  read: (paths, intake) => readShards(paths.flatMap(shardsIn), intake),
};

/** A folder is one of shards unless a photo comes before the first of them, or lies beside it. */
function shardsIn(path: string): string[] {
  if (!isFolder(path)) return tarHead(path) || SHARD_NAME.test(path) ? [path] : [];
  const shards: string[] = [];
  for (const { folder, files } of openFileTree(path).folders()) {
    if (shards.length === 0 && files.some(isPhotoName)) return [];
    for (const name of files) if (SHARD_NAME.test(name)) shards.push(join(path, folder, name));
  }
  return shards;
}

async function readShards(paths: string[], intake: Intake): Promise<void> {
  const { context, sink, bad, flags, leftOut } = intake;
  const workers = Math.min(MOST_READERS, threadCount(intake.threads) - 1);
  const options = { threads: intake.threads, workers, itemsAhead: workers + 2, signal: context.signal };
  const departed = { scattered: { count: 0, key: '' }, dotted: { count: 0, key: '' } };
  const shards = openedShards(paths, intake);
  let done = 0;
  for await (const listing of mapInWorkers(readShard, context.encoding, shards, options)) {
    for (const group of unpackGroups(listing)) {
      if (sink.count % SAMPLES_BETWEEN_CHECKS === 0) await checkpoint(context);
      const place = { path: listing.shard.path, key: group.key };
      const sample = bad.attempt(place, () => sampleOfGroup(group, listing.shard, flags));
      if (sample) at(place, () => sink.add(sample));
    }
    if (listing.fault) bad.report(BoxwoodError.fromData(listing.fault));
    leftOut.merge(listing.leftOut);
    for (const way of ['scattered', 'dotted'] as const) {
      departed[way].count += listing.departures[way].length;
      departed[way].key ||= listing.departures[way][0] ?? '';
    }
    context.progress({ stage: 'Reading shards', done: ++done, total: paths.length, unit: 'shards' });
  }
  warnOfDepartures(departed, context);
}

function sampleOfGroup({ key, files }: FileGroup, { split }: Shard, flags: SourceFlags): NewSample {
  const repeated = repeatedField(files);
  if (repeated) throw new BoxwoodError('duplicate-key', `the shard holds ${repeated.member.name} twice in a row`);
  const sample = sampleOfFiles(key, files, flags);
  if (split !== undefined && !sample.fields.has('split')) sample.fields.set('split', split);
  return sample;
}

function* openedShards(paths: string[], { sink, bad, most }: Intake): Generator<Shard> {
  // The folders above all of them say nothing of a split.
  const depth = sharedDepth(paths.map((path) => path.split(sep).slice(0, -1)));
  const splits = splitsNamedBy(paths.map((path) => path.split(sep).slice(depth).join('/')));
  for (const [index, path] of paths.entries()) {
    const shard = bad.attempt({ path }, (): Shard => {
      if (!tarHead(path) && !isEmptyTar(path)) throw new BoxwoodError('unknown-format', whyUnknown(path, 'of shards'));
      const isGzipped = isGzip(readHead(path));
      const container = sink.container(isGzipped ? 'tar.gz' : 'tar', path);
      return { path, isGzipped, container, split: splits?.[index], mostFiles: most && most * FILES_OF_A_SAMPLE };
    });
    if (shard) yield shard;
  }
}

/** img2dataset writes one where every download of a shard failed. */
function isEmptyTar(path: string): boolean {
  const head = readHead(path, 16 << 10);
  return head.length >= 1024 && head.length <= 10240 && !head.some(Boolean);
}

function warnOfDepartures(departed: Record<keyof Departures, { count: number; key: string }>, context: Context): void {
  for (const way of ['scattered', 'dotted'] as const) {
    const { count, key } = departed[way];
    if (count > 0) context.warn(WARNINGS[way](counted(count, 'sample'), key));
  }
}
