// What the targets share.
import { join } from 'node:path';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { randomMatrix } from '../../support/vectors.ts';

export const matrix = randomMatrix(6, 4);
export const halves = randomMatrix(6, 4, { dtype: 'float16' });
export const integers = ndarray('int64', [6], BigInt64Array.of(3n, 1n, 4n, 15n, 9n, 26n));

export const inspect = (path) => runOperation('inspect', { path });

/** The input that lets an operation write again and again. */
export const scratchOutput = (folder) => ({ out: join(folder, 'out'), force: true });

/** Samples from an object of file names and contents, which are all read in the same way. */
export function samplesOf(contents, how) {
  return Object.entries(contents).map(([name, content]) => ({ name, content, ...how }));
}

export const json = (value, indent) => JSON.stringify(value, null, indent);
export const lines = (rows) => `${rows.join('\n')}\n`;
/** A flag's value, which is as long as a person might type it. */
export const typed = (bytes) => bytes.toString('utf8', 0, 200);
export const utf32 = (text) => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0)).buffer);
