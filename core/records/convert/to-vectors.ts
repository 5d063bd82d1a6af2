import { BoxwoodError } from '../../base/errors.ts';
import { toFloat32 } from '../../formats/array-values.ts';
import { ndarray } from '../../formats/ndarray.ts';
import type { Reading, VectorBlock, VectorSource } from '../../vectors/sources/source.ts';
import { featureNames, featureOf, type PlacedExample } from '../checked-examples.ts';
import { chooseField, idIn, missingField, numbersIn, USUAL_IDS } from './fields.ts';

/** One feature of each record as a vector. The first record shows which feature, and how long it is. */
export function vectorSourceOf(
  first: PlacedExample,
  read: (bad: Reading['bad']) => AsyncIterable<PlacedExample[]>,
  mapping: { featuresField?: string; idField?: string },
): VectorSource {
  const lists = featureNames(first).filter(
    (name) => featureOf(first, name) instanceof Float32Array && Number(featureOf(first, name)?.length) > 1,
  );
  const field = mapping.featuresField ?? (lists.length === 1 ? lists[0] : undefined);
  if (!field) throw missingField(first, 'the vector', '--features-field');
  const idField = chooseField(first, mapping.idField, USUAL_IDS);
  const [dim] = numbersIn(first, field).shape;

  async function* blocks({ bad }: Reading): AsyncGenerator<VectorBlock> {
    for await (const examples of read(bad)) {
      const values = new Float32Array(examples.length * dim);
      const ids: string[] = [];
      for (const example of examples) {
        bad.attempt({ ...example.place, field }, () => {
          const vector = toFloat32(numbersIn(example, field as string));
          if (vector.length !== dim)
            throw new BoxwoodError(
              'dimension-mismatch',
              `it has ${vector.length} values, but the first record has ${dim}`,
            );
          values.set(vector, ids.length * dim);
          ids.push(idField ? idIn(example, idField) : '');
        });
      }
      if (ids.length > 0)
        yield {
          vectors: ndarray('float32', [ids.length, dim], values.subarray(0, ids.length * dim)),
          ids: idField ? ids : undefined,
        };
    }
  }
  return { path: first.place.path, format: 'tfrecord', dim, dtype: 'float32', hasIds: idField !== undefined, blocks };
}
