// The vectors of one block's items.
import { BadItems } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { Embedder, Modality } from '../../compute/models/embedder.ts';
import { nonFiniteRows } from '../../compute/vectors/maths.ts';
import { toFloat16 } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import type { Block, SavedBlock } from '../blocks/block-files.ts';
import type { Item } from './items.ts';

/** The vectors are float16. The first release's blocks name no device. */
export type EmbeddedBlock = SavedBlock<'vectors'> & { device?: NdArray };

export function deviceOfBlock({ device }: EmbeddedBlock): string {
  return device ? Buffer.from(device.bytes).toString() : 'cpu';
}

export interface BlockWork {
  embedder: Embedder;
  modality: Modality;
  batchSize: number;
  skipBad: boolean;
  device: string;
  onDone(count: number): void;
}

export async function embedBlock(
  block: Block<Item>,
  { embedder, modality, batchSize, skipBad, device, onDone }: BlockWork,
  context: Context,
): Promise<EmbeddedBlock> {
  const bad = new BadItems(skipBad);
  const items = block.items();
  const order = Array.from(items.keys());
  // Texts of one length need little padding.
  if (modality === 'text') order.sort((a, b) => items[a].content.length - items[b].content.length);
  const found = new Map<number, Float32Array>();
  let dim = 0;
  for (const batch of batchesOf(order, batchSize)) {
    await checkpoint(context);
    let reading: Promise<unknown> = Promise.resolve();
    const prepare = async (item: Item): Promise<unknown> => {
      if (!item.read) return embedder.prepare(item.content);
      const read = item.read.bind(item);
      return embedder.prepare(await (reading = reading.then(read, read)));
    };
    const outcomes = await Promise.allSettled(batch.map((row) => prepare(items[row])));
    const ready = outcomes.flatMap((outcome, index) => {
      if (outcome.status === 'fulfilled') return [{ row: batch[index], prepared: outcome.value }];
      const item = items[batch[index]];
      bad.report(outcome.reason, item.read && { key: item.id });
      return [];
    });
    if (ready.length > 0) {
      const values = await embedder.embed(ready.map(({ prepared }) => prepared));
      dim = values.length / ready.length;
      ready.forEach(({ row }, index) => found.set(row, values.subarray(index * dim, (index + 1) * dim)));
      for (const { row } of nonFiniteRows(ndarray('float32', [ready.length, dim], values))) {
        bad.report(
          new BoxwoodError('non-finite', 'the model gives it a vector with NaN', { key: items[ready[row].row].id }),
        );
        found.delete(ready[row].row);
      }
    }
    onDone(batch.length);
  }
  const rows = [...found.keys()].sort((a, b) => a - b);
  const values = new Float32Array(rows.length * dim);
  rows.forEach((row, index) => values.set(found.get(row) ?? [], index * dim));
  const [vectors, name] = [toFloat16(ndarray('float32', [rows.length, dim], values)), Buffer.from(device)];
  return { vectors, device: ndarray('uint8', [name.length], name), rows, skipped: bad.skipped };
}
