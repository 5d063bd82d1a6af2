import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createDeflate, createGzip } from 'node:zlib';
import type { BadItems } from '../../../base/bad-items.ts';
import type { Context } from '../../../base/context.ts';
import { encodeExample, type Example } from '../../../formats/tfrecord/tf-example.ts';
import { frameExample, type Compression } from '../../../formats/tfrecord/tfrecord.ts';
import { writeOutput, type OutputChoice } from '../../../storage/atomic-output.ts';
import { LAYOUTS } from '../../../storage/layouts.ts';
import { writeProvenance } from '../../../storage/provenance.ts';

export interface TfRecordOutput extends OutputChoice {
  /** By default gzip if the name ends in .gz. */
  compression?: Compression;
  /** Makes `out` a folder of files with at most this many records. */
  recordsPerFile?: number;
}

export async function writeTfRecords(
  examples: AsyncIterable<Example[]>,
  sources: string[],
  { out, force, recordsPerFile, compression = out.endsWith('.gz') ? 'gzip' : 'none' }: TfRecordOutput,
  bad: BadItems,
  context: Context,
): Promise<{ path: string; count: number }> {
  const chunks = examples[Symbol.asyncIterator]();
  let waiting: Example[] = [];
  let count = 0;
  const hasMore = async (): Promise<boolean> => {
    while (waiting.length === 0) {
      const next = await chunks.next();
      if (next.done) return false;
      waiting = next.value;
    }
    return true;
  };
  async function* framed(most: number): AsyncGenerator<Buffer> {
    for (const end = count + most; count < end && (await hasMore());) {
      const taken = waiting.splice(0, end - count);
      count += taken.length;
      yield Buffer.concat(taken.flatMap((example) => frameExample(encodeExample(example))));
    }
  }
  const writeFile = (path: string, most: number): Promise<void> =>
    compression === 'none'
      ? pipeline(framed(most), createWriteStream(path))
      : pipeline(framed(most), compression === 'gzip' ? createGzip() : createDeflate(), createWriteStream(path));

  const output = { path: out, force, sources, folder: recordsPerFile ? LAYOUTS.records : undefined };
  await writeOutput(output, context, async ({ path }) => {
    if (!recordsPerFile) await writeFile(path, Infinity);
    else {
      const ending = { none: '', gzip: '.gz', zlib: '.zz' }[compression];
      for (let part = 0; await hasMore(); part++) {
        await writeFile(join(path, `part-${String(part).padStart(5, '0')}.tfrecord${ending}`), recordsPerFile);
      }
      writeProvenance(path, { kind: 'records', sources, options: { compression, recordsPerFile } });
    }
    bad.requireSome(count, 'record', { path: sources[0] });
  }).finally(() => chunks.return?.());
  return { path: out, count };
}
