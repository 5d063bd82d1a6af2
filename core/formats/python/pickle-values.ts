// What a pickle is read into, and written from.
import { BoxwoodError } from '../../base/errors.ts';
import { isShape } from '../arrays/ndarray.ts';
import type { StoredArray } from '../arrays/stored-array.ts';

/**
 * Lists and tuples are arrays, dicts are maps, and NumPy scalars are plain values. An integer is a `bigint` only past
 * 2^53. A Python 2 string is text where it is valid UTF-8, and bytes otherwise.
 */
export type PickleValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | PickleValue[]
  | Map<PickleValue, PickleValue>
  | Set<PickleValue>
  | StoredArray
  | ObjectArray;

/** A NumPy array of objects or text, flat in row-major order. `np.save` of a dict makes one with the shape []. */
export interface ObjectArray {
  shape: number[];
  items: PickleValue[];
}

/** A name such as `numpy.dtype`. Nothing is ever looked up by it, except in our own tables. */
export class Global {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/** Stands in for a Python function or class. `null` allows a name that is only ever passed as an argument. */
export type Constructors = Record<string, ((args: unknown[]) => unknown) | null>;

export function damaged(what: string): BoxwoodError {
  return new BoxwoodError('corrupt', `the pickle is damaged: ${what}`);
}

export function narrowInteger(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** A shape, or strides. */
export function lengthsOf(value: unknown): number[] {
  if (isShape(value)) return [...value];
  throw damaged('an array has no valid shape');
}
