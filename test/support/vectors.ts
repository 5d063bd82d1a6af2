// Small matrices, and the slow search that the fast ones are held against.
import { writeFileSync } from 'node:fs';
import { Random } from '../../core/base/random.ts';
import { toFloat16, toFloat32 } from '../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../core/formats/arrays/ndarray.ts';
import { encodeNpy } from '../../core/formats/arrays/npy.ts';

export const work = { signal: new AbortController().signal };

export function randomMatrix(rows, dim, { seed = 1, dtype = 'float32', draw = (random) => random.normal() } = {}) {
  const random = new Random(seed);
  const values = Float32Array.from({ length: rows * dim }, () => draw(random));
  const matrix = ndarray('float32', [rows, dim], values);
  return dtype === 'float16' ? toFloat16(matrix) : matrix;
}

export function matrixOf(rows) {
  return ndarray('float32', [rows.length, rows[0].length], Float32Array.from(rows.flat()));
}

export function writeNpy(path, array) {
  writeFileSync(path, encodeNpy(array));
  return path;
}

/** For each query, the best k as { row, score } in double precision, ties by row. */
export function bruteForce(vectors, queries, metric, k) {
  const [count, dim] = vectors.shape;
  const [stored, asked] = [toFloat32(vectors), toFloat32(queries)];
  return Array.from({ length: queries.shape[0] }, (_, query) =>
    Array.from({ length: count }, (_, row) => {
      let score = 0;
      for (let column = 0; column < dim; column++) {
        const [a, b] = [stored[row * dim + column], asked[query * dim + column]];
        score += metric === 'l2' ? (a - b) ** 2 : a * b;
      }
      return { row, score };
    })
      .sort((a, b) => (metric === 'l2' ? a.score - b.score : b.score - a.score))
      .slice(0, k),
  );
}

/** Overlapping clusters. Any seed draws from the same ones, so another seed gives fitting queries. */
export function clusteredMatrix(rows, dim, seed = 1) {
  const centres = toFloat32(randomMatrix(40, dim, { seed: 99 }));
  const random = new Random(seed);
  const values = new Float32Array(rows * dim);
  for (let row = 0; row < rows; row++) {
    const centre = random.below(40) * dim;
    for (let column = 0; column < dim; column++)
      values[row * dim + column] = centres[centre + column] + random.normal();
  }
  return ndarray('float32', [rows, dim], values);
}
