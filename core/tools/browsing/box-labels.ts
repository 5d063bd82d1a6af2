// The class of each box, and the names of the classes.
import { dirname, join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import type { ImageRecord } from '../../data/images/record.ts';
import { toFloat32, toNumbers } from '../../formats/arrays/array-values.ts';
import { readWholeText } from '../../formats/text/text-input.ts';
import { changeStamp } from '../../storage/open-cache.ts';

/** As bottom-up-attention names it. */
export const CLASS_NAMES_FILE = 'objects_vocab.txt';
export const CLASS_FIELDS = ['objects_id', 'soft_labels'];
const MAX_NAMES_BYTES = 4 << 20;

/** Each box's line in the vocabulary, from 0. The first column of `soft_labels` is the background, which has none. */
export function classesOf(record: ImageRecord): number[] | undefined {
  const ids = record.get('objects_id');
  if (ids) return toNumbers(ids);
  const soft = record.get('soft_labels');
  if (soft?.shape.length !== 2 || soft.shape[1] < 2) return undefined;
  const [rows, columns] = soft.shape;
  const scores = toFloat32(soft);
  return Array.from({ length: rows }, (_, row) => {
    const first = row * columns + 1;
    let best = first;
    for (let at = first + 1; at < first + columns - 1; at++) if (scores[at] > scores[best]) best = at;
    return best - first;
  });
}

/** A vocabulary in or beside any of these files and folders. */
export function findClassNames(paths: string[]): string | undefined {
  return paths
    .flatMap((path) => [path, dirname(path)])
    .map((folder) => join(folder, CLASS_NAMES_FILE))
    .find(isFile);
}

const namesByFile = new Map<string, { stamp: string; names: string[] }>();

/** One class to a line. Of synonyms such as `tv,television`, the first is the name. */
export async function readClassNames(path: string): Promise<string[]> {
  if (!isFile(path)) throw new BoxwoodError('not-found', 'no such file of class names', { path });
  const [stamp, known] = [changeStamp(path), namesByFile.get(path)];
  if (known?.stamp === stamp) return known.names;
  const text = (await readWholeText(path, MAX_NAMES_BYTES)).trimEnd();
  if (text === '' || /^\s*[[{]\s*["{]/.test(text)) {
    throw new BoxwoodError('unknown-format', 'class names must be a text file with one name on each line', { path });
  }
  const names = text.split(/\r\n?|\n/).map((line) => line.split(',')[0].trim());
  namesByFile.set(path, { stamp, names });
  return names;
}
