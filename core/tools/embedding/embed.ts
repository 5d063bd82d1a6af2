// Embeds texts or photos, a block at a time, and joins the blocks into a store.
import { isAbsolute } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import type { PassedOver } from '../../base/passed-over.ts';
import { batchesOf, threadCount } from '../../base/threads/pool.ts';
import { counted } from '../../base/wording.ts';
import { gainsFromGpu } from '../../compute/gpu/choice.ts';
import { openEmbedder, takesPhotos, usualPooling, type Modality } from '../../compute/models/embedder.ts';
import { DEFAULT_MODELS, type EmbeddingModel } from '../../compute/models/model.ts';
import { deviceOf, onProvider } from '../../compute/onnx/device.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { attachOutput } from '../../data/datasets/attachments.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { madeFrom, requireSomeRows } from '../../data/datasets/keying.ts';
import type { MadeFrom } from '../../data/datasets/made-from.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { weightsOf } from '../../data/vectors/same-model.ts';
import { isStore, VectorStore, type StoreFacts } from '../../data/vectors/store/vector-store.ts';
import { storeOutput, StoreWriter } from '../../data/vectors/store/write-store.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { damagedBlock, itemsIn, readBlock, writeBlock, type Block } from '../blocks/block-files.ts';
import { runInBlocks, type BlockJob, type BlockOptions } from '../blocks/run-in-blocks.ts';
import { deviceOfBlock, embedBlock, type BlockWork, type EmbeddedBlock } from './embed-block.ts';
import { listItems, type Item, type ItemGroup, type ItemOptions } from './items.ts';
import { sampleGroups } from './sample-items.ts';

const BLOCK_SIZES = { text: 4096, image: 256 };
const ID_WAYS = { text: 'text', image: 'photo' } as const;
/** Of the default models. Larger ones gain from a GPU sooner. */
const PRODUCTS_PER_ITEM = { text: 0.3e9, image: 6e9 };
const MODEL_BYTES = 100e6;

export interface EmbedOptions extends ItemOptions, BlockOptions {
  model?: string;
  pooling?: EmbeddingModel['pooling'];
  device: DeviceChoice;
  out: string;
  batchSize: number;
  skipBad: boolean;
  force: boolean;
  threads?: number;
}

export interface Embedded {
  /** Absent while the store is still to be written. */
  path?: string;
  /** Until then, the items of all ranks. */
  count: number;
  dim?: number;
  modality: Modality;
  model: string;
  /** What made the blocks that this run embedded or joined. */
  device?: string;
  /** Where the source is one. */
  dataset?: string;
  blocks: { total: number; embedded: number; missing: number };
  skipped: SkippedItem[];
  passedOver: PassedOver[];
}

export async function embedSource(options: EmbedOptions, context: Context): Promise<Embedded> {
  const bad = new BadItems(options.skipBad);
  return embedItems({ ...(await listItems(options, bad, context)), bad }, options, context);
}

export function embedItems(
  { items, ...listed }: Omit<Listed, 'groups'> & { items: Item[] },
  options: EmbedOptions,
  context: Context,
): Promise<Embedded> {
  const groups = Array.from(batchesOf(items, options.blockSize ?? BLOCK_SIZES[listed.modality]), (own) => () => own);
  return embedGroups({ ...listed, groups }, options, context);
}

/** Without `modality`, the photos if the dataset has some and the model takes them. The store is attached. */
export async function embedDataset(
  options: EmbedOptions & SampleChoice & { modality?: Modality },
  context: Context,
): Promise<Embedded> {
  const { source, where, top, model } = options;
  return withDataset(source, 'read', async (dataset) => {
    const rows = requireSomeRows(dataset, chosenRows(dataset, options));
    const has = (table: string): boolean => dataset.value(`SELECT 1 FROM ${table} LIMIT 1`) !== undefined;
    const isPhotos = async (): Promise<boolean> =>
      has('photos') && (!has('texts') || (model !== undefined && takesPhotos(model, context)));
    const modality = options.modality ?? ((await isPhotos()) ? 'image' : 'text');
    const embedded = await embedSamples(dataset, rows, modality, options, context);
    const { path } = embedded;
    const keying = { idsAre: ID_WAYS[modality], modality, where, top };
    if (path !== undefined) await attachOutput(source, { ...keying, kind: 'vectors', path, rows }, context);
    return { ...embedded, dataset: source };
  });
}

export async function embedSamples(
  dataset: Dataset,
  rows: Uint32Array,
  modality: Modality,
  options: EmbedOptions & SampleChoice,
  context: Context,
): Promise<Embedded> {
  const [bad, reader] = [new BadItems(options.skipBad), dataset.memberReader()];
  try {
    const groups = sampleGroups({ dataset, reader, rows, modality }, options.blockSize ?? BLOCK_SIZES[modality], bad);
    const samples = madeFrom(dataset.folder, { ...options, idsAre: ID_WAYS[modality], modality }, rows);
    return await embedGroups({ modality, groups, passedOver: [], bad, samples }, options, context);
  } finally {
    reader.close();
  }
}

interface Listed {
  modality: Modality;
  groups: ItemGroup[];
  passedOver: PassedOver[];
  bad: BadItems;
  samples?: MadeFrom;
  /** Where there are several. */
  sources?: string[];
}

async function embedGroups(
  { modality, groups, passedOver, bad, samples, sources: given }: Listed,
  options: EmbedOptions,
  context: Context,
): Promise<Embedded> {
  const { source, out, batchSize, skipBad, threads, model: name = DEFAULT_MODELS[modality] } = options;
  // No model is fetched for an empty source, which is refused below.
  const pooling = options.pooling ?? (groups.length > 0 ? await usualPooling(name, modality, context) : 'mean');
  const model = { name, pooling };
  const devices = new Set<string>();
  const sources = given ?? [source];
  const output = storeOutput(out, options.force, sources);
  const job: BlockJob<Item> = {
    output,
    noun: modality === 'image' ? 'photo' : 'text',
    groups,
    bad,
    // A folder's weights may be trained further between two runs. Those of the hub may not be here yet.
    settings: [model, skipBad, isAbsolute(model.name) ? weightsOf(model.name) : {}],
    storedFingerprint: () => (isStore(out) ? new VectorStore(out).facts.fingerprint : undefined),
    isFinished: (block) => readBlock(block) !== undefined,
    async compute(blocks) {
      const isSmall = !gainsFromGpu(itemsIn(blocks) * PRODUCTS_PER_ITEM[modality], MODEL_BYTES, threads);
      await onProvider(options.device === 'auto' && isSmall ? 'cpu' : options.device, context, async (provider) => {
        const [left, device] = [blocks.filter((block) => !job.isFinished(block)), await deviceOf(provider)];
        const embedder = await openEmbedder(model, modality, { provider, threads: threadCount(threads) }, context);
        const work = { embedder, modality, batchSize, skipBad, device };
        await embedBlocks(left, work, context).finally(() => embedder.close());
        devices.add(device);
      });
    },
    join(blocks, fingerprint) {
      const facts = { sources, model: { ...model, weights: weightsOf(model.name) }, fingerprint, samples };
      return writeOutput(output, context, ({ path }) => joinBlocks(blocks, path, { bad, devices }, facts, context));
    },
  };
  const { isWritten, count, total, made, missing } = await runInBlocks(job, options, context);
  const origin = { modality, model: name, device: [...devices].join(', ') || undefined };
  const pending = { count, ...origin, blocks: { total, embedded: made, missing }, skipped: bad.skipped, passedOver };
  if (!isWritten) return pending;
  const store = new VectorStore(out);
  return { ...pending, path: out, count: store.count, dim: store.dim };
}

async function embedBlocks(blocks: Block<Item>[], work: Omit<BlockWork, 'onDone'>, context: Context): Promise<void> {
  const total = itemsIn(blocks);
  let done = 0;
  const onDone = (count: number): void =>
    context.progress({ stage: 'Embedding', done: (done += count), total, unit: `${work.modality}s` });
  for (const block of blocks)
    await writeBlock<'vectors'>(block, await embedBlock(block, { ...work, onDone }, context), context);
  const { cutCount = 0, limit } = work.embedder.tokens ?? {};
  if (cutCount > 0)
    context.warn(`The model reads ${limit} tokens, so it saw only the start of ${counted(cutCount, 'text')}`);
}

async function joinBlocks(
  blocks: Block<Item>[],
  folder: string,
  { bad, devices }: { bad: BadItems; devices: Set<string> },
  { sources, ...facts }: { sources: string[] } & StoreFacts,
  context: Context,
): Promise<void> {
  const read = (block: Block): EmbeddedBlock => readBlock<'vectors'>(block) ?? damagedBlock(block);
  const first = blocks
    .values()
    .map(read)
    .find(({ rows }) => rows.length > 0);
  await closing(new StoreWriter(folder, first?.vectors.shape[1] ?? 0), async (writer) => {
    for (const block of blocks) {
      const saved = read(block);
      const { vectors, rows, skipped } = saved;
      devices.add(deviceOfBlock(saved));
      const all = block.items();
      const items = rows.map((row) => all[row]);
      writer.add({ vectors, ids: items.map(({ id }) => id), metadata: items.map(({ metadata }) => metadata) });
      bad.skipped.push(...skipped);
      await checkpoint(context);
    }
    bad.requireSome(writer.count, 'item', { path: sources[0] });
    await writer.finish(sources, facts, context);
  });
}
