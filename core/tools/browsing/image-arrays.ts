// One array of an image, for use elsewhere.
import { writeFileSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { requireField } from '../../data/images/record.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import { sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import { encodeNpy } from '../../formats/arrays/npy.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { imageDbs } from './open-databases.ts';

interface ArrayPlace {
  path: string;
  key: string;
  name: string;
}

function arrayAt({ path, key, name }: ArrayPlace): NdArray {
  return requireField(imageDbs.get(path).read(key, [name]), name);
}

/** Nested lists at full precision, which Python's `json.loads` reads. */
export function arrayText(place: ArrayPlace): string {
  const array = arrayAt(place);
  const listOf = (part: NdArray): string => `[${toNumbers(part).join(', ')}]`;
  if (array.shape.length < 2) return listOf(array);
  return `[${Array.from({ length: array.shape[0] }, (_, row) => listOf(sliceRows(array, row, row + 1))).join(',\n ')}]`;
}

/** Returns the file's path. The save dialog has asked about replacing `out`, but not about `out` with `.npy` added. */
export async function saveArray(place: ArrayPlace, out: string, context: Context): Promise<string> {
  const bytes = encodeNpy(arrayAt(place));
  const file = out.endsWith('.npy') ? out : `${out}.npy`;
  await writeOutput({ path: file, force: file === out }, context, ({ path }) => writeFileSync(path, bytes));
  return file;
}
