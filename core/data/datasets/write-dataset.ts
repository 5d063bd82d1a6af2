import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { sqliteFailure } from '../../storage/sqlite.ts';
import { DatasetWriter, type WrittenDataset } from './dataset-writer.ts';

export interface DatasetOutput {
  out: string;
  force: boolean;
  /** Absolute paths. */
  sources: string[];
  /** For boxwood.json. */
  options?: Record<string, unknown>;
}

/** Writes the dataset that `fill` adds samples to, whole or not at all. */
export function writeDataset(
  { out, force, sources, options }: DatasetOutput,
  context: Context,
  fill: (writer: DatasetWriter, scratch: string) => void | Promise<void>,
): Promise<WrittenDataset> {
  return writeOutput({ path: out, force, folder: LAYOUTS.dataset, sources }, context, async ({ path, scratch }) => {
    let writer: DatasetWriter | undefined;
    try {
      writer = new DatasetWriter(path);
      await fill(writer, scratch);
      if (writer.count === 0) throw new BoxwoodError('empty-input', 'it holds no sample', { path: sources[0] });
      context.progress({ stage: 'Indexing', done: 0, total: writer.count, unit: 'samples' });
      const written = writer.finish();
      writeProvenance(path, { kind: 'dataset', sources, options: { ...options, checksum: written.checksum } });
      warnOfRepeatedIds(written, context);
      return written;
    } catch (error) {
      throw sqliteFailure(error, out);
    } finally {
      writer?.close();
    }
  });
}

function warnOfRepeatedIds({ repeatedIds }: WrittenDataset, context: Context): void {
  if (!repeatedIds) return;
  const { count, examples, field } = repeatedIds;
  context.warn(
    `The id of ${counted(count, 'sample')} was taken by an earlier one, such as "${examples[0]}". ` +
      `Each is kept under an id like "${examples[0]}~2", with the source's id in the field "${field}".`,
  );
}
