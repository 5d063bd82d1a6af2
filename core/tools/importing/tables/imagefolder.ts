// Hugging Face's imagefolder: photos, and tables called `metadata` whose rows name them.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isFile } from '../../../base/files.ts';
import { isZip } from '../../../formats/archives/zip.ts';
import { readHead } from '../../../formats/bytes/file-source.ts';
import { nestedPaths } from '../../../formats/tables/field-path.ts';
import type { Table } from '../../../formats/tables/table.ts';
import { openFileTree } from '../file-tree.ts';
import type { SampleFormat, SourceFlags } from '../format.ts';
import { PhotoRoot } from '../naming/photo-root.ts';
import { layoutOf, withSplits, type TableLayout } from './layout.ts';
import { readTables } from './read-tables.ts';
import { accountForRest, listFolder, openSourceFile, tablesAt } from './source-files.ts';

const METADATA = /^metadata\.(csv|jsonl|parquet)$/;
const PHOTO_COLUMN = /(^|[._])file_names?$/;

export const imagefolderFormat: SampleFormat = {
  title: 'Imagefolder',
  obeys: ['idField', 'textField', 'imageField', 'targetField', 'split', 'photos'],
  async claim(paths, flags, context) {
    const claimed: string[] = [];
    for (const path of paths) {
      const [first] = metadataAt(path, flags, paths);
      if (first === undefined) continue;
      // Damaged metadata is an error, or the photos would be taken without their texts.
      const fits = isZipFile(path)
        ? openFileTree(path).read(relative(path, first)).includes('file_name')
        : photoColumnsOf((await openSourceFile(first, flags, context)).table).length > 0;
      if (fits) claimed.push(path);
    }
    return claimed;
  },

  async read(paths, intake) {
    const { flags, context, scratch } = intake;
    const layouts: TableLayout[] = [];
    const roots = new Map<string, PhotoRoot>();
    for (const path of paths) {
      const zip = isZipFile(path) ? openFileTree(path) : undefined;
      for (const shownPath of metadataAt(path, flags)) {
        let readable = shownPath;
        if (zip) {
          readable = join(scratch, `metadata-${layouts.length}`, basename(shownPath));
          mkdirSync(dirname(readable));
          writeFileSync(readable, zip.read(relative(path, shownPath)));
        }
        const file = await openSourceFile(readable, flags, context);
        const photoColumns = photoColumnsOf(file.table);
        const rules = { photoColumns: photoColumns.length > 0 ? photoColumns : undefined, isLenient: true };
        layouts.push({ ...(await layoutOf(file, flags, rules, context)), shownPath });
        // Names start at the source's folder, so that the 1.jpg of two splits are told apart.
        const top = path === shownPath ? dirname(path) : path;
        roots.set(shownPath, new PhotoRoot(top, relative(top, dirname(shownPath))));
      }
    }
    await accountForRest(paths, [...roots.keys()], intake, () => readTables(withSplits(layouts), intake, { roots }));
  },
};

function isZipFile(path: string): boolean {
  return isFile(path) && isZip(readHead(path));
}

function metadataAt(path: string, flags: SourceFlags, among?: readonly string[]): string[] {
  const tables = isZipFile(path) ? listFolder(path, flags).tables : tablesAt(path, flags, among);
  return tables.filter((file) => METADATA.test(basename(file)));
}

function photoColumnsOf(table: Table | undefined): string[] {
  return table ? [...table.columns, ...nestedPaths(table.sample)].filter((name) => PHOTO_COLUMN.test(name)) : [];
}
