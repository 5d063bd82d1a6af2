// Finding and reading the features that a conversion needs.
import { BoxwoodError } from '../../../base/errors.ts';
import { counted, someOf } from '../../../base/wording.ts';
import { featureNames, featureOf } from '../../../data/tfrecords/checked-examples.ts';
import { ndarray, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { asText } from '../../../formats/tfrecord/examples.ts';
import type { Example } from '../../../formats/tfrecord/tf-example.ts';
import type { ByteFeatures } from './byte-features.ts';

export const USUAL_IDS = ['key', 'id', 'image/key', 'image/source_id', 'image/image_id', 'image_id', 'image/filename'];

/** The feature that a flag names, or else the first of the usual names that the record has. */
export function chooseField(example: Example, given: string | undefined, usual: string[]): string | undefined {
  return given ?? usual.find((name) => featureOf(example, name) !== null);
}

export function missingField(example: Example, what: string, flag: string): BoxwoodError {
  const reason = `no feature is known to hold ${what}; name one with ${flag}. The record has ${someOf(featureNames(example), 20)}`;
  return new BoxwoodError('missing-field', reason);
}

function present(example: Example, field: string): NonNullable<ReturnType<typeof featureOf>> {
  const values = featureOf(example, field);
  if (values?.length) return values;
  throw new BoxwoodError(
    'missing-field',
    `the record has no values for it, only for ${someOf(featureNames(example), 20)}`,
    { field },
  );
}

/** Flat. */
export function numbersIn(example: Example, field: string, bytes: ByteFeatures): NdArray {
  const values = present(example, field);
  if (!Array.isArray(values))
    return ndarray(values instanceof Float32Array ? 'float32' : 'int64', [values.length], values);
  return bytes.numbersOf(values, field);
}

export function idIn(example: Example, field: string): string {
  const values = present(example, field);
  const [value] = values;
  const id = typeof value === 'bigint' ? String(value) : typeof value === 'number' ? undefined : asText(value);
  if (values.length === 1 && id) return id;
  const found = values.length === 1 ? 'something else' : counted(values.length, 'value');
  throw new BoxwoodError('bad-value', `an id must be one integer or one text, and this is ${found}`, { field });
}

/** With a row for each box. */
export function inRows(array: NdArray, rows: number, field: string): NdArray {
  const [length] = array.shape;
  if (length % rows === 0) return { ...array, shape: [rows, length / rows] };
  throw new BoxwoodError(
    'shape-mismatch',
    `${counted(length, 'value')} do not divide among ${counted(rows, 'box', 'boxes')}`,
    { field },
  );
}
