// Writes photos as files. A name begins with the row and position at which the dataset first has the photo, which
// makes it unique, gives samples that share a photo one file, and tells it from a file that Boxwood did not write.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'node:path/posix';
import { toBoxwoodError } from '../../base/errors.ts';
import { makeFolders } from '../../base/files.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import type { LoadedSample } from './format.ts';

/** A dataset with more gets numbered folders. */
const ROWS_PER_FOLDER = 10_000;
const LONGEST_STEM = 80;
const FIRST_HOLDER = `
  SELECT sample, position FROM photos INDEXED BY photos_by_name
  WHERE name = ? AND container = ? AND offset IS ? ORDER BY sample, position LIMIT 1`;

/** The function writes a sample's photos into a folder, and returns their paths in it. */
export function photoWriter(
  dataset: Dataset,
): (folder: string, loaded: LoadedSample, keepsStem?: (stem: string) => boolean) => string[] {
  // A cell belongs to one sample, and all cells may have one name, which would make the search slow.
  const cells = new Set(dataset.containers.flatMap(({ number, kind }) => (kind === 'parquet' ? number : [])));
  const made = new Set<string>();
  return (folder, { sample, photos }, keepsStem) =>
    photos.map(({ member: { name, container = 0, offset }, bytes, extension }, ownPosition) => {
      const holders = cells.has(container) ? [] : dataset.rows<[number, number]>(FIRST_HOLDER, name, container, offset);
      const [row, position] = holders[0] ?? [sample.row, ownPosition];
      const stem = parse(name)
        .name.replace(/[^\w-]+/g, '_')
        .slice(0, LONGEST_STEM);
      const ending = stem && (keepsStem?.(stem) ?? true) ? `_${stem}` : '';
      const subfolder = dataset.count > ROWS_PER_FOLDER ? `${padded(Math.floor(row / ROWS_PER_FOLDER), 5)}/` : '';
      const relative = `${subfolder}${padded(row, 9)}-${position}${ending}.${extension}`;
      const path = join(folder, relative);
      if (!made.has(dirname(path))) makeFolders(dirname(path));
      made.add(dirname(path));
      try {
        writeFileSync(path, bytes, { flag: 'wx' });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw toBoxwoodError(error, { path });
      }
      return relative;
    });
}

function padded(number: number, digits: number): string {
  return String(number).padStart(digits, '0');
}
