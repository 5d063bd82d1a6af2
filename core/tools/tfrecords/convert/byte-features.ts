// Numbers in a bytes feature: a serialised tensor states their type, and `array.tobytes()` does not.
import { BoxwoodError } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { toNumbers } from '../../../formats/arrays/array-values.ts';
import { DTYPES, ndarray, type Dtype, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { decodeTensorProto } from '../../../formats/tfrecord/tensor-proto.ts';

/** Fewer could look like floats by chance. */
const FLOATS_TO_TELL = 4;

export class ByteFeatures {
  readonly #rawType: Dtype | undefined;
  readonly #warn: (message: string) => void;
  readonly #judged = new Set<string>();
  #isTypeUsed = false;

  constructor(rawType: Dtype | undefined, warn: (message: string) => void) {
    this.#rawType = rawType;
    this.#warn = warn;
  }

  /** Flat, with the values of a list joined. */
  numbersOf(values: Buffer[], field: string): NdArray {
    const tensors = values.map(decodeTensorProto);
    const stated = tensors[0]?.dtype;
    if (tensors.some((tensor) => tensor?.dtype !== stated))
      throw new BoxwoodError('bad-value', 'its values are not all tensors of one type', { field });
    const joined = Buffer.concat(tensors.map((tensor, index) => tensor?.bytes ?? values[index]));
    const dtype = stated ?? this.#rawType ?? this.#assumeBytes(joined, field);
    this.#isTypeUsed ||= dtype === this.#rawType;
    const count = joined.length / DTYPES[dtype].size;
    if (Number.isInteger(count)) return ndarray(dtype, [count], new Uint8Array(joined));
    const reason = `${counted(joined.length, 'byte')} do not divide into ${dtype} values`;
    throw new BoxwoodError('shape-mismatch', reason, { field });
  }

  /** Call it once a record has been read. */
  requireTypeUsed(): void {
    if (this.#rawType && !this.#isTypeUsed)
      throw new BoxwoodError('usage', '--bytes-as is for raw bytes, and the features that are read state their type');
  }

  /** One number a byte, as in YouTube-8M's frames. */
  #assumeBytes(bytes: Buffer, field: string): Dtype {
    if (this.#judged.has(field)) return 'uint8';
    const likely = (['float64', 'float32'] as const).filter((dtype) => looksLike(dtype, bytes));
    if (likely.length > 0) {
      const reason = `The feature "${field}" holds raw bytes that look like ${likely.join(' or ')} values; name their type with --bytes-as`;
      throw new BoxwoodError('usage', reason);
    }
    this.#judged.add(field);
    this.#warn(`The feature "${field}" holds raw bytes, and each is read as one number; --bytes-as names their type`);
    return 'uint8';
  }
}

function looksLike(dtype: Dtype, bytes: Buffer): boolean {
  const count = bytes.length / DTYPES[dtype].size;
  if (!Number.isInteger(count)) return false;
  const sizes = toNumbers(ndarray(dtype, [count], new Uint8Array(bytes)))
    .map(Math.abs)
    .filter((size) => size !== 0);
  return sizes.length >= FLOATS_TO_TELL && sizes.every((size) => size > 1e-12 && size < 1e6);
}
