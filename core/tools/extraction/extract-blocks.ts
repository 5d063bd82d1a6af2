// Runs the detector over blocks of photos, and saves each block as it ends.
import { BadItems, NEVER_SKIPPED } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { usableMemory } from '../../base/memory.ts';
import { mapInWorkers, threadCount } from '../../base/threads/pool.ts';
import type { DetectorSpec } from '../../compute/detectors/detector.ts';
import { deviceOf } from '../../compute/onnx/device.ts';
import type { Provider } from '../../compute/onnx/session.ts';
import type { Member } from '../../data/datasets/sample.ts';
import type { Variant } from '../../data/images/variants.ts';
import { requireSoundPhoto } from '../../formats/photos/pixels.ts';
import { itemsIn, type Block, type BlockItem } from '../blocks/block-files.ts';
import { detectRegions, faultOf, type BytesOrError } from './detect-regions.ts';
import type { PhotoSource } from './photo-source.ts';
import { writeRecordBlock } from './record-blocks.ts';

/** One model gains little from more threads than this. */
const MOST_THREADS_PER_WORKER = 8;
/** While one worker's photo is on the GPU, the others resize theirs. */
const CUDA_WORKERS = 3;
/** A loaded detector, with the photos that wait for it. */
const BYTES_PER_WORKER = 1.5 * 2 ** 30;
/** One is detected, one is decoded, and one is on its way. */
const PHOTOS_PER_WORKER = 3;

export const SKIP_HINT = '--skip-bad leaves such photos out, and keeps what is extracted already.';

/** Its id is its name. */
export interface PhotoItem extends BlockItem {
  member: Member;
}

export interface Extraction {
  photos: PhotoSource;
  spec: DetectorSpec;
  variant: Variant;
  provider: Provider;
  skipBad: boolean;
  threads?: number;
}

/** Returns the device. */
export async function extractBlocks(blocks: Block<PhotoItem>[], work: Extraction, context: Context): Promise<string> {
  const { photos, spec, variant, provider, skipBad } = work;
  if (!skipBad) await requireSoundPhotos(blocks, photos, context);
  const device = await deviceOf(provider);
  const total = itemsIn(blocks);
  const { workers, threads } = shareOut(threadCount(work.threads), total, provider);
  const stop = new Int32Array(new SharedArrayBuffer(4));
  const dropWaiting = (): void => void Atomics.store(stop, 0, 1);
  context.signal.addEventListener('abort', dropWaiting);
  const results = mapInWorkers(detectRegions, { spec, provider, threads, variant, stop }, readPhotos(blocks, photos), {
    workers,
    itemsAhead: workers * PHOTOS_PER_WORKER,
    isBlocking: true,
    signal: context.signal,
  });
  let done = 0;
  const advance = (count: number): void =>
    context.progress({ stage: 'Extracting', done: (done += count), total, unit: 'photos' });
  advance(0);
  try {
    for (const block of blocks) {
      const bad = new BadItems(skipBad);
      const records = new Map<number, Uint8Array>();
      for (const [row, { id }] of block.items().entries()) {
        const result = (await results.next()).value as BytesOrError;
        if ('bytes' in result) records.set(row, result.bytes);
        else bad.report(badPhoto(BoxwoodError.fromData(result.error), photos, id));
        advance(1);
      }
      await writeRecordBlock(block, { records, skipped: bad.skipped, device }, context);
    }
  } finally {
    dropWaiting();
    context.signal.removeEventListener('abort', dropWaiting);
    await results.return(undefined);
  }
  return device;
}

export function shareOut(
  threads: number,
  photoCount: number,
  provider: Provider,
  memory = Math.min(process.availableMemory(), usableMemory()),
): { workers: number; threads: number } {
  const onGpu = provider === 'cuda' ? Math.min(CUDA_WORKERS, threads) : 1;
  const wanted = provider === 'cpu' ? Math.ceil(threads / MOST_THREADS_PER_WORKER) : onGpu;
  const workers = Math.max(1, Math.min(wanted, photoCount, Math.floor(memory / BYTES_PER_WORKER)));
  return { workers, threads: Math.floor(threads / workers) };
}

async function* readPhotos(blocks: Block<PhotoItem>[], { reader }: PhotoSource): AsyncGenerator<BytesOrError> {
  for (const block of blocks) {
    // A copy, because a buffer moves to its worker, and a reader may keep its own.
    for (const { member } of block.items())
      yield await reader.read(member).then((bytes) => ({ bytes: new Uint8Array(bytes) }), faultOf);
  }
}

/** Reading a photo takes a thousandth of the time of extracting it, and finds most that are bad. */
async function requireSoundPhotos(blocks: Block<PhotoItem>[], photos: PhotoSource, context: Context): Promise<void> {
  const total = itemsIn(blocks);
  let done = 0;
  for (const block of blocks) {
    for (const { id, member } of block.items()) {
      await photos.reader
        .read(member)
        .then(requireSoundPhoto)
        .catch((error: unknown) => {
          throw badPhoto(toBoxwoodError(error), photos, id);
        });
      context.progress({ stage: 'Checking photos', done: ++done, total, unit: 'photos' });
      await checkpoint(context);
    }
  }
}

function badPhoto(error: BoxwoodError, { path }: PhotoSource, name: string): BoxwoodError {
  const { code, reason, place } = error;
  if (NEVER_SKIPPED.includes(code)) return error;
  const hint = code === 'changed-source' ? error.hint : SKIP_HINT;
  return new BoxwoodError(code, reason, { path, ...place, key: name }, { hint, cause: error });
}
