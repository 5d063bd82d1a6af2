// From photos to the `all` variant of an image DB, a block at a time.
import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { closingSync } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { someOf } from '../../base/wording.ts';
import { type DetectorFacts, identityOf } from '../../compute/models/detector-facts.ts';
import { findDetector, type DetectorChoice } from '../../compute/detectors/find-detector.ts';
import { onProvider } from '../../compute/onnx/device.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { attachOutput } from '../../data/datasets/attachments.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { madeFrom, requireSomeRows } from '../../data/datasets/keying.ts';
import type { MadeFrom } from '../../data/datasets/made-from.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { describeArrays } from '../../data/images/describe.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { listVariants } from '../../data/images/locate.ts';
import { sourceNamesOf } from '../../data/images/source-names.ts';
import { variantName, type Variant } from '../../data/images/variants.ts';
import { variantOutput, writeVariant, type VariantWriter } from '../../data/images/write-variant.ts';
import { isLmdbFolder } from '../../storage/lmdb/lmdb-reader.ts';
import { readProvenance } from '../../storage/provenance.ts';
import { damagedBlock, itemsIn, type Block } from '../blocks/block-files.ts';
import { photoStamps } from '../blocks/photo-items.ts';
import { runInBlocks, type BlockJob, type BlockOptions } from '../blocks/run-in-blocks.ts';
import { BlockEmptier } from './block-emptier.ts';
import { extractBlocks, SKIP_HINT, type PhotoItem } from './extract-blocks.ts';
import { keysOfPhotos } from './photo-keys.ts';
import { photosAt, photosOfSamples, type PhotoSource } from './photo-source.ts';
import { readRecordBlock } from './record-blocks.ts';

/** About a minute of one core's work, at most. Ranks must agree on it, so it cannot follow the machine. */
const BLOCK_SIZES = { detr: 16, onnx: 16, 'faster-rcnn': 4 };

export interface ExtractOptions extends BlockOptions, DetectorChoice {
  out: string;
  compress: boolean;
  prefix?: string;
  device: DeviceChoice;
  skipBad: boolean;
  force: boolean;
  threads?: number;
}

export interface Extracted {
  /** The variant's folder, inside `root`. Absent while it is still to be written. */
  path?: string;
  root: string;
  variant: string;
  /** Until then, the photos of all ranks. */
  count: number;
  dim?: number;
  bytes?: number;
  /** Where the detector ran. Ranks may have had several. */
  device?: string;
  detector: DetectorFacts;
  /** Where the source is one. */
  dataset?: string;
  /** The images whose names would have had the same key as another. */
  renamed: number;
  blocks: { total: number; extracted: number; missing: number };
  skipped: SkippedItem[];
}

/** What boxwood.json records of the run, beside the flags. */
interface RunFacts {
  fingerprint: string;
  device: string;
}

/** Of a folder, a zip or one photo. */
export async function extractPhotos(options: ExtractOptions, context: Context): Promise<Extracted> {
  return (await extract(photosAt(options.source), options, context)).extracted;
}

/** The DB is attached. */
export function extractDataset(options: ExtractOptions & SampleChoice, context: Context): Promise<Extracted> {
  const { source, where, top } = options;
  return withDataset(source, 'read', async (dataset) => {
    const rows = requireSomeRows(dataset, chosenRows(dataset, options));
    const keying = { idsAre: 'imageKey', modality: 'image', where, top } as const;
    const photos = await photosOfSamples(dataset, rows, context);
    const samples = madeFrom(source, keying, rows);
    const { extracted, keys } = await extract(photos, { ...options, samples }, context);
    const { path } = extracted;
    if (path !== undefined) await attachOutput(source, { ...keying, kind: 'image-db', path, rows, keys }, context);
    return { ...extracted, dataset: source };
  });
}

async function extract(
  photos: PhotoSource,
  options: ExtractOptions & { samples?: MadeFrom },
  context: Context,
): Promise<{ extracted: Extracted; keys: [key: string, photoName: string][] }> {
  const { source, out, force, prefix, samples, skipBad } = options;
  const bad = new BadItems(skipBad);
  const { keys, renamed } = keysOfPhotos(photos, prefix, bad);
  bad.requireSome(keys.size, 'photo', { path: source });
  const variant: Variant = { rule: { mode: 'all' }, compressed: options.compress };
  const output = variantOutput({ out, variant, force, sources: [source] });
  const spec = await findDetector(options, context);
  const { facts, classes, attributes } = spec;
  const stored = (): Partial<RunFacts> =>
    (isLmdbFolder(output.path) && readProvenance<RunFacts>(output.path)?.options) || {};
  let device: string | undefined;
  const job: BlockJob<PhotoItem> = {
    output,
    noun: 'photo',
    groups: groupsOf(keys.keys(), photos, options.blockSize ?? BLOCK_SIZES[facts.kind]),
    bad,
    settings: [identityOf(facts), variantName(variant)],
    joinSettings: [prefix, skipBad, samples],
    storedFingerprint: () => stored().fingerprint,
    isFinished(block) {
      const saved = readRecordBlock(block);
      return saved !== undefined && (skipBad || saved.skipped.length === 0);
    },
    async compute(blocks) {
      device = await onProvider(options.device, context, (provider) => {
        const left = blocks.filter((block) => !job.isFinished(block));
        return extractBlocks(left, { ...options, photos, spec, variant, provider }, context);
      });
    },
    async join(blocks, fingerprint) {
      const recorded = { photos: photos.path, prefix, samples, fingerprint, device: '' };
      const detector = { facts, classes, attributes };
      await writeVariant(
        { out, variant, force, sources: [source], options: recorded, detector },
        context,
        async (writer) => {
          recorded.device = await joinBlocks(blocks, writer, { photos, keys, bad, skipBad }, context);
        },
      );
      warnOfOlderVariants(out, output.path, context);
    },
  };
  const run = await runInBlocks(job, options, context).finally(() => photos.reader.close());
  const pending: Extracted = {
    root: out,
    variant: variantName(variant),
    count: run.count,
    device,
    detector: facts,
    renamed: renamed.size,
    blocks: { total: run.total, extracted: run.made, missing: run.missing },
    skipped: bad.skipped,
  };
  if (!run.isWritten) return { extracted: pending, keys: [] };
  return closingSync(new ImageDb(output.path), (db) => {
    const { dim } = describeArrays(db.readStored(db.keys()[0], ['features']));
    const written = { path: db.path, count: db.count, dim, bytes: db.lmdb.fileBytes, device: stored().device };
    return {
      extracted: { ...pending, ...written },
      keys: [...keys].flatMap(([name, key]): [string, string][] => (db.has(key) ? [[key, name]] : [])),
    };
  });
}

function groupsOf(names: Iterable<string>, photos: PhotoSource, size: number): (() => PhotoItem[])[] {
  const stampOf = photoStamps(photos.containers, photos.reader);
  const itemOf = (name: string): PhotoItem => {
    const member = photos.memberOf(name);
    return { id: name, content: join(photos.path, name), stamp: stampOf(member), member };
  };
  return Array.from(batchesOf(names, size), (group) => () => group.map(itemOf));
}

/** Returns the devices that made the blocks. */
async function joinBlocks(
  blocks: Block<PhotoItem>[],
  writer: VariantWriter,
  { photos, keys, bad, skipBad }: { photos: PhotoSource; keys: Map<string, string>; bad: BadItems; skipBad: boolean },
  context: Context,
): Promise<string> {
  const names = new Map<string, string>();
  const emptier = new BlockEmptier(writer.dataFile);
  const devices = new Set<string>();
  const total = itemsIn(blocks);
  let done = 0;
  for (const block of blocks) {
    const content = readRecordBlock(block) ?? damagedBlock(block);
    const { records, skipped, device } = content;
    // Another rank's, from a run with --skip-bad.
    if (!skipBad && skipped.length > 0)
      throw new BoxwoodError(skipped[0].code, skipped[0].reason, {}, { hint: SKIP_HINT });
    const items = block.items();
    const offsets = Array.from(records, ([row, record]) => {
      const key = keys.get(items[row].id) as string;
      names.set(key, photos.fullName(items[row].id));
      return writer.add(key, record, 0);
    });
    await emptier.add(block, content, offsets, context);
    bad.skipped.push(...skipped);
    devices.add(device);
    context.progress({ stage: 'Writing the DB', done: (done += block.count), total, unit: 'photos' });
    await checkpoint(context);
  }
  bad.requireSome(names.size, 'photo', { path: photos.path });
  writer.setNames(sourceNamesOf(names));
  return [...devices].join(', ');
}

/** Commands prefer a threshold variant to `all`, so they would go on reading the old features. */
function warnOfOlderVariants(root: string, own: string, context: Context): void {
  const older = listVariants(root).filter(({ folder }) => folder !== own);
  if (older.length === 0) return;
  const names = someOf(older.map(({ name }) => name));
  context.warn(
    `${root} also holds ${names}, from before this extraction; "boxwood images build ${own} --out ${root} --force" cuts a variant anew`,
  );
}
