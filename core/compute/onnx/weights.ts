// A model's tensors by name, from safetensors or a torch file. Nothing in the file is run.
import { at, BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { findNonFinite, toFloat32 } from '../../formats/arrays/array-values.ts';
import { isFloat, ndarray } from '../../formats/arrays/ndarray.ts';
import { asArray, asBag, rowsOf, type Bag, type BagArray } from '../../formats/bags/bag.ts';
import { containerOf, readContainer } from '../../formats/bags/containers.ts';
import { fileAt } from '../../formats/bytes/file-source.ts';
import { whyUnknown } from '../../formats/bytes/why-unknown.ts';

/** In order of preference. */
export const WEIGHTS_FILES = ['model.safetensors', 'pytorch_model.bin'];

export interface Weight {
  values: Float32Array;
  shape: number[];
}

/** The length that each axis must have, or `ANY`. */
export type ExpectedShape = (number | undefined)[];
export const ANY = undefined;

export class Weights {
  readonly path: string;
  readonly #bag: Bag;
  readonly #unread: Set<string>;

  constructor(path: string) {
    this.path = path;
    this.#bag = at({ path }, () => {
      const file = fileAt(path);
      if (!containerOf(file)) throw new BoxwoodError('unknown-format', whyUnknown(path, 'of weights'));
      const bag = asBag(readContainer(file, path));
      if (!bag) throw new BoxwoodError('unknown-format', 'it holds no named tensors');
      return bag;
    });
    this.#unread = new Set(this.#bag.names().filter((name) => !name.endsWith('.num_batches_tracked')));
  }

  has(name: string): boolean {
    return this.#bag.get(name) !== undefined;
  }

  /** How many numbered parts lie under a prefix such as `encoder.layers`. A gap counts, so that it is missed by name. */
  count(prefix: string): number {
    const inside = this.#bag.names().filter((name) => name.startsWith(`${prefix}.`));
    return Math.max(1, ...inside.map((name) => (Number.parseInt(name.slice(prefix.length + 1)) || 0) + 1));
  }

  shapeOf(name: string, expected: ExpectedShape): number[] {
    return this.#find(name, expected).shape;
  }

  read(name: string, expected: ExpectedShape): Weight {
    const array = this.#find(name, expected);
    // Read as rows, which the file's array does not keep.
    const values = at({ path: this.path, field: name }, () => toFloat32(rowsOf(array, 0, array.shape[0])));
    if (findNonFinite(ndarray('float32', array.shape, values)) >= 0) {
      throw new BoxwoodError('non-finite', 'the tensor holds NaN or infinity', { path: this.path, field: name });
    }
    this.#unread.delete(name);
    return { values, shape: array.shape };
  }

  /** A tensor that was left over belongs to another design, which would run without an error and give wrong values. */
  requireAllRead(design: string, unneeded?: RegExp): void {
    const left = [...this.#unread].filter((name) => !unneeded?.test(name));
    if (left.length === 0) return;
    const reason = `${design} has no place for these tensors: ${someOf(left, 3)}`;
    throw new BoxwoodError('unsupported-format', reason, { path: this.path });
  }

  #find(name: string, expected: ExpectedShape): BagArray {
    const [array, place] = [asArray(this.#bag.get(name)), { path: this.path, field: name }];
    if (!array) throw new BoxwoodError('missing-field', 'the weights lack this tensor', place);
    const { shape, dtype } = array;
    const fits = (length: number, axis: number): boolean => length > 0 && length === (expected[axis] ?? length);
    if (shape.length !== expected.length || !shape.every(fits)) {
      const wanted = expected.map((length) => length ?? 'any').join(', ');
      throw new BoxwoodError('shape-mismatch', `the tensor is [${shape.join(', ')}], but must be [${wanted}]`, place);
    }
    if (!isFloat(dtype)) throw new BoxwoodError('bad-value', `the tensor holds ${dtype}, but must hold floats`, place);
    return array;
  }
}
