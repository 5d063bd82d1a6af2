// What compression saves and costs, measured on the first images of a source.
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { withLmdb } from '../../storage/lmdb/lmdb-reader.ts';
import { writeLmdb } from '../../storage/lmdb/lmdb-writer.ts';
import { inTemporaryFolder } from '../../storage/temporary-folder.ts';
import { convertImages } from './convert.ts';
import { decodeImageRecord } from './record.ts';
import { readNaming } from './sources/naming.ts';
import { resolveSources } from './sources/resolve.ts';
import { scanImages } from './sources/scan.ts';
import type { BoxRule } from './variants.ts';

/** Reading is timed so many times, and the quickest round counts. */
const ROUNDS = 3;

export interface ComparisonOptions {
  source: string;
  rule: BoxRule;
  sample: number;
  annotations?: string[];
  skipBad: boolean;
  threads?: number;
}

export interface EncodingCost {
  bytesPerImage: number;
  /** Fetched and decoded on one thread, with the file in memory. */
  imagesPerSecond: number;
}

export interface EncodingComparison {
  count: number;
  plain: EncodingCost;
  compressed: EncodingCost;
  /** Compressed over plain. */
  sizeRatio: number;
  /** From a disk slower than this, one thread reads the compressed variant sooner. Absent if it never or always does. */
  breakEvenBytesPerSecond?: number;
  skipped: SkippedItem[];
}

type Measurement = { cost: EncodingCost } & Pick<EncodingComparison, 'count' | 'skipped'>;

export async function compareEncodings(options: ComparisonOptions, context: Context): Promise<EncodingComparison> {
  const { rule, sample, skipBad, threads } = options;
  const { files } = resolveSources([options.source], rule);
  const naming = await readNaming(options, context);

  async function measure(compressed: boolean, folder: string): Promise<Measurement> {
    const scan = { files, stage: 'Sampling', badItems: new BadItems(skipBad), threads };
    const settings = { variant: { rule, compressed }, keepOrder: false, naming, alreadyCut: [] };
    const keys: string[] = [];
    let bytes = 0;
    await writeLmdb(folder, async (lmdb) => {
      for await (const { value } of scanImages(convertImages, settings, scan, context)) {
        const key = String(keys.length);
        lmdb.put(key, value.bytes);
        bytes += value.bytes.length;
        if (keys.push(key) >= sample) break;
      }
    });
    let quickest = Infinity;
    for (let round = 0; round < ROUNDS; round++) {
      await checkpoint(context);
      withLmdb(folder, (lmdb) => {
        const started = performance.now();
        for (const key of keys) decodeImageRecord(lmdb.get(key) as Buffer);
        quickest = Math.min(quickest, performance.now() - started);
      });
    }
    const count = keys.length;
    const cost = { bytesPerImage: bytes / count, imagesPerSecond: (count / quickest) * 1000 };
    return { cost, count, skipped: scan.badItems.skipped };
  }

  const { cost: plain, count, skipped } = await inTemporaryFolder((folder) => measure(false, folder));
  const { cost: compressed } = await inTemporaryFolder((folder) => measure(true, folder));
  const bytesSaved = plain.bytesPerImage - compressed.bytesPerImage;
  const secondsLost = 1 / compressed.imagesPerSecond - 1 / plain.imagesPerSecond;
  const breakEvenBytesPerSecond = bytesSaved > 0 && secondsLost > 0 ? bytesSaved / secondsLost : undefined;
  const sizeRatio = compressed.bytesPerImage / plain.bytesPerImage;
  return { count, plain, compressed, sizeRatio, breakEvenBytesPerSecond, skipped };
}
