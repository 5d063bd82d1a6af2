import { BoxwoodError } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import type { ByteSource } from '../bytes/byte-source.ts';
import { DTYPES, elementCount, ndarray, normalizedArray, parseDescr, type Dtype, type NdArray } from './ndarray.ts';

/** Where an array's elements are. `offset` and `strides` count elements. */
export interface Layout {
  data: ByteSource;
  /** NumPy's, such as `<f2`, or `bfloat16`, which is read as float32. */
  descr: string;
  shape: number[];
  offset?: number;
  /** Row-major if absent. */
  strides?: number[];
}

const MAX_LOADED_BYTES = 2 ** 32;
/** A stride of 0 lets a tiny file claim any size. */
const MAX_REPEATED_ELEMENTS = 2 ** 26;

export function rowMajorStrides(shape: readonly number[]): number[] {
  return shape.map((_, axis) => elementCount(shape.slice(axis + 1)));
}

export function columnMajorStrides(shape: readonly number[]): number[] {
  return shape.map((_, axis) => elementCount(shape.slice(0, axis)));
}

export function storedItemSize(descr: string): number {
  return descr === 'bfloat16' ? 2 : DTYPES[parseDescr(descr).dtype].size;
}

/** An array in a file, which is read when `bytes` or `rows` asks for it. */
export class StoredArray implements NdArray {
  dtype: Dtype = 'uint8';
  shape: number[] = [0];
  #layout?: Required<Layout>;

  /** A pickle makes an array first and fills it later, with `place`. */
  constructor(layout?: Layout) {
    if (layout) this.place(layout);
  }

  place({ data, descr, shape, offset = 0, strides = rowMajorStrides(shape) }: Layout): void {
    const held = Math.floor(data.size / storedItemSize(descr));
    const count = elementCount(shape);
    const needed = count === 0 ? 0 : offset + extentOf(shape, strides);
    if (!(needed <= held)) {
      const reason = `an array of [${shape.join(', ')}] needs ${formatCount(needed)} elements, but has ${formatCount(held)}`;
      throw new BoxwoodError('corrupt', reason);
    }
    if (count > Math.max(held, MAX_REPEATED_ELEMENTS)) {
      throw new BoxwoodError(
        'limit-exceeded',
        `an array repeats ${formatCount(held)} elements to ${formatCount(count)}`,
      );
    }
    this.#layout = { data, descr, shape, offset, strides };
    this.dtype = descr === 'bfloat16' ? 'float32' : parseDescr(descr).dtype;
    this.shape = shape;
  }

  get bytes(): Uint8Array {
    return this.load();
  }

  /** Reads all of it now, so that the file may be closed. */
  load(): Uint8Array {
    if (Object.hasOwn(this, 'bytes')) return this.bytes;
    const value = this.#layout ? this.#read(this.#layout).bytes : new Uint8Array();
    Object.defineProperty(this, 'bytes', { value, enumerable: true });
    return value;
  }

  /** Reads [start, end) along `axis`, and stops at the last. */
  rows(start: number, end: number, axis = 0): NdArray {
    if (!this.#layout) return this;
    const { shape, offset, strides } = this.#layout;
    const length = Math.max(0, Math.min(end, shape[axis]) - start);
    return this.#read({ ...this.#layout, shape: shape.with(axis, length), offset: offset + start * strides[axis] });
  }

  /** With its axes reversed, like NumPy's `.T`. Nothing is read. */
  transposed(): StoredArray {
    const layout = this.#layout;
    return new StoredArray(
      layout && { ...layout, shape: layout.shape.toReversed(), strides: layout.strides.toReversed() },
    );
  }

  #read(layout: Required<Layout>): NdArray {
    const { descr, shape, strides } = layout;
    const size = elementCount(shape) * DTYPES[this.dtype].size;
    if (size > MAX_LOADED_BYTES) {
      const reason = `an array takes ${formatBytes(size)}; the limit in memory is ${formatBytes(MAX_LOADED_BYTES)}`;
      throw new BoxwoodError('limit-exceeded', reason);
    }
    const isColumnMajor = descr !== 'bfloat16' && String(strides) === String(columnMajorStrides(shape));
    if (isColumnMajor && size > 0) {
      return normalizedArray(descr, shape, layout.data.read(layout.offset * DTYPES[this.dtype].size, size), true);
    }
    const stored = size === 0 ? Buffer.alloc(0) : gather(layout);
    if (descr !== 'bfloat16') return normalizedArray(descr, shape, stored);
    const widened = new Uint32Array(stored.length / 2);
    for (let index = 0; index < widened.length; index++) widened[index] = stored.readUInt16LE(index * 2) << 16;
    return ndarray('float32', shape, widened);
  }
}

/** From the first element to just past the last. */
function extentOf(shape: number[], strides: number[]): number {
  return shape.reduce((sum, length, axis) => sum + (length - 1) * strides[axis], 1);
}

/** A view that uses less of its extent than this is read piece by piece. */
const SPARSEST_SINGLE_READ = 8;

function gather({ data, descr, shape, offset, strides }: Required<Layout>): Buffer {
  const size = storedItemSize(descr);
  const count = elementCount(shape);
  const packed = rowMajorStrides(shape);
  if (shape.every((length, axis) => length === 1 || strides[axis] === packed[axis])) {
    return data.read(offset * size, count * size);
  }
  const gathered = Buffer.allocUnsafe(count * size);
  const axes = shape.map((_, axis) => axis).sort((a, b) => strides[b] - strides[a]);
  const copy = (level: number, from: number, to: number, loaded?: Buffer): void => {
    if (!loaded) {
      const rest = axes.slice(level);
      const lengths = rest.map((axis) => shape[axis]);
      const extent = extentOf(
        lengths,
        rest.map((axis) => strides[axis]),
      );
      if (extent <= SPARSEST_SINGLE_READ * elementCount(lengths)) {
        return copy(level, 0, to, data.read(from * size, extent * size));
      }
    } else if (level === axes.length) {
      for (let byte = 0; byte < size; byte++) gathered[to * size + byte] = loaded[from * size + byte];
      return;
    }
    const axis = axes[level];
    for (let index = 0; index < shape[axis]; index++) {
      copy(level + 1, from + index * strides[axis], to + index * packed[axis], loaded);
    }
  };
  copy(0, offset, 0);
  return gathered;
}
