// Parquet files with photos in their cells: Hugging Face's, img2dataset's and Data-Juicer's.
import { basename } from 'node:path';
import { checkpoint } from '../../../base/context.ts';
import { isFolder } from '../../../base/files.ts';
import { someOf } from '../../../base/wording.ts';
import { STORED_MARK } from '../../../data/datasets/stored-sample.ts';
import { isParquet, openParquet } from '../../../formats/tables/parquet.ts';
import { missingShards } from '../../../storage/shard-names.ts';
import type { Intake, SampleFormat, SourceFlags } from '../format.ts';
import { columnsWith, layoutOf, withSplits, type TableLayout } from './layout.ts';
import { binaryColumns, type BinaryColumns } from './parquet-cells.ts';
import { readTables } from './read-tables.ts';
import { accountForRest, ifReadable, openSourceFile, tablesAt } from './source-files.ts';

const FILES_OF_A_PREVIEW = 4;

export const parquetFormat: SampleFormat = {
  title: 'Parquet with photos',
  obeys: ['idField', 'textField', 'imageField', 'targetField', 'split', 'photos'],
  async claim(paths, flags) {
    const claimed: string[] = [];
    const known = new Set<string>();
    for (const path of paths) {
      // The first may be the damaged one.
      for (const file of filesAt(path, flags, paths).filter(isParquet).slice(0, 3)) {
        if (!(await ifReadable(() => holdsSamples(file, known)))) continue;
        claimed.push(path);
        break;
      }
    }
    return claimed;
  },
  parts: (path) => filesAt(path, {}),
  async read(paths, intake) {
    const files = paths.flatMap((path) => filesAt(path, intake.flags));
    const missing = missingShards(files.filter((path) => /-of-\d/.test(basename(path))));
    if (missing.length > 0 && paths.some(isFolder)) {
      intake.context.warn(`By the files' names, the folder lacks ${someOf(missing.map((path) => basename(path)))}.`);
    }
    const layouts = await layoutsOf(files.slice(0, intake.most && FILES_OF_A_PREVIEW), intake);
    if (layouts.length > 0) await accountForRest(paths, files, intake, () => readTables(layouts, intake));
  },
};

function filesAt(path: string, flags: SourceFlags, among?: readonly string[]): string[] {
  return tablesAt(path, flags, among).filter((file) => file === path || file.endsWith('.parquet'));
}

/** `known` are the schemas that were found to. An export of texts alone has no photos. */
async function holdsSamples(path: string, known: Set<string>): Promise<boolean> {
  const file = await openParquet(path);
  const schema = JSON.stringify(file.columns);
  const isExport = file.columns.some(({ name }) => name === STORED_MARK) && !/^metadata\./.test(basename(path));
  if (isExport || (!known.has(schema) && columnsWith(await binaryColumns(file), 'photos').length > 0))
    known.add(schema);
  return known.has(schema);
}

async function layoutsOf(files: string[], { flags, context, bad }: Intake): Promise<TableLayout[]> {
  const layouts: TableLayout[] = [];
  // Telling photos from other bytes reads a row group, and a shard of failed downloads has nothing to tell by.
  const bySchema = new Map<string, BinaryColumns>();
  for (const [done, path] of files.entries()) {
    context.progress({ stage: 'Opening files', done, total: files.length, unit: 'files' });
    await checkpoint(context);
    try {
      const file = await openSourceFile(path, flags, context);
      const schema = JSON.stringify((await openParquet(path)).columns);
      const own = bySchema.has(schema) ? { ...context, warn() {} } : context;
      const layout = await layoutOf(file, flags, { isLenient: true, binary: bySchema.get(schema) }, own);
      if (layout.count !== 0) bySchema.set(schema, layout.binary);
      layouts.push(layout);
    } catch (error) {
      bad.report(error, { path });
    }
  }
  return withSplits(layouts);
}
