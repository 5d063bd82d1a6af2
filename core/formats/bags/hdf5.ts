// HDF5 through h5wasm, whose Node build reads and writes the real file, so a slice costs only its own bytes.
import type * as H5 from 'h5wasm/node';
import { closingSync } from '../../base/closing.ts';
import { BoxwoodError, toBoxwoodError, type Place } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { byteLengthOf, DTYPES, type Dtype, type NdArray } from '../arrays/ndarray.ts';
import { startsWith } from '../bytes/byte-source.ts';
import { withFile } from '../bytes/file-source.ts';
import { Bag, type BagArray, type BagList } from './bag.ts';

const MAGIC = Buffer.from('\x89HDF\r\n\x1a\n', 'latin1');
/** One read passes through the library's heap, which ends at 2 GiB. */
const MAX_READ_BYTES = 2 ** 30;
const TYPE_CLASS = { integer: 0, float: 1, text: 3 };
/** Deflate, shuffle, Fletcher-32, szip, n-bit and scale-offset. The others are plugins. */
const LAST_BUILT_IN_FILTER = 6;

export function isHdf5(head: Uint8Array): boolean {
  return startsWith(head, MAGIC);
}

let library: Promise<typeof H5> | undefined;

function loadLibrary(): Promise<typeof H5> {
  return (library ??= import('h5wasm/node').then(async (h5) => {
    // By default a failure is printed, and the call goes on with garbage.
    (await h5.ready).activate_throwing_error_handler();
    return h5;
  }));
}

export async function openHdf5(path: string): Promise<{ bag: Bag; close(): void }> {
  const h5 = await loadLibrary();
  try {
    const file = new h5.File(path, 'r');
    return { bag: groupBag(h5, file, { path }), close: () => void guarded({ path }, () => file.close()) };
  } catch {
    throw whyUnreadable(path);
  }
}

/** A file of one dataset. It replaces `path`, which should be a staged output. */
export async function writeHdf5(
  path: string,
  dataset: { name: string; shape: number[]; data: Uint8Array | Float32Array },
  attributes: Record<string, string> = {},
): Promise<void> {
  const h5 = await loadLibrary();
  guarded({ path }, () =>
    closingSync(new h5.File(path, 'w'), (file) => {
      file.create_dataset(dataset);
      for (const [name, value] of Object.entries(attributes)) file.create_attribute(name, value);
    }),
  );
}

/** The library's message does not name the cause, but the superblock says how long the file should be. */
function whyUnreadable(path: string): BoxwoodError {
  return withFile(path, (file) => {
    const head = Buffer.concat([file.read(0, Math.min(64, file.size))], 64);
    if (!isHdf5(head)) return new BoxwoodError('unknown-format', 'not an HDF5 file', { path });
    const expected = Number(head.readBigUInt64LE([40, 44].at(head[8]) ?? 28));
    const sizes = `${formatCount(file.size)} of its ${formatCount(expected)} bytes`;
    return file.size < expected
      ? new BoxwoodError('truncated', `truncated: it has ${sizes}`, { path })
      : new BoxwoodError('corrupt', 'the HDF5 file is damaged, or still being written', { path });
  });
}

/** A group's datasets, its groups, and those of its attributes that are one number or text. */
function groupBag(h5: typeof H5, group: H5.Group, place: Place): Bag {
  let attributes: Map<string, unknown> | undefined;
  const scalars = (): Map<string, unknown> => (attributes ??= scalarAttributes(group));
  const get = (name: string): unknown => {
    const inner = { ...place, field: place.field ? `${place.field}/${name}` : name };
    return guarded(inner, () => {
      const found = name ? group.get(name) : null;
      if (found instanceof h5.Group) return groupBag(h5, found, inner);
      return found instanceof h5.Dataset && found.shape ? datasetValue(h5, found, inner) : scalars().get(name);
    });
  };
  return new Bag(() => guarded(place, () => [...new Set([...group.keys(), ...scalars().keys()])]), get);
}

function scalarAttributes({ attrs }: H5.Group): Map<string, unknown> {
  const scalars = Object.entries(attrs).filter(
    ([, { shape, metadata }]) =>
      shape?.length === 0 &&
      Object.values(TYPE_CLASS).includes(metadata.type) &&
      (metadata.type !== TYPE_CLASS.float || metadata.size > 2),
  );
  return new Map(scalars.map(([name, attribute]) => [name, attribute.json_value]));
}

function datasetValue(h5: typeof H5, dataset: H5.Dataset, place: Place): BagArray | BagList {
  const shape = dataset.shape as number[];
  const dtype = numericType(dataset.metadata);
  const read = <T>(work: () => T): T =>
    guarded(place, () => {
      // A read that fails inside the library would leave the file open.
      const plugin = dataset.filters.find(({ id }) => id > LAST_BUILT_IN_FILTER);
      if (!plugin) return work();
      const reason = `it is compressed with the plugin ${plugin.name || plugin.id}; save it with gzip or uncompressed`;
      throw new BoxwoodError('unsupported-format', reason);
    });
  if (!dtype) {
    return {
      // `other` is a compound, an enum, a reference or a ragged array.
      dtype: dataset.metadata.type === TYPE_CLASS.text ? 'text' : 'other',
      shape,
      get items(): unknown[] {
        return read(() => Array.from((shape.length > 0 ? dataset.value : [dataset.value]) as unknown[], String));
      },
    };
  }
  const rows = (start: number, end: number): NdArray => {
    const lengths = shape.map((length, axis) => (axis > 0 ? length : Math.max(0, Math.min(end, length) - start)));
    return { dtype, shape: lengths, bytes: read(() => bytesOf(h5, dataset, start, lengths, dtype)) };
  };
  return {
    dtype,
    shape,
    rows,
    get bytes(): Uint8Array {
      return rows(0, Infinity).bytes;
    },
  };
}

/** Raw bytes go through the heap, since h5wasm's own `slice` does not know float16. */
function bytesOf({ Module }: typeof H5, dataset: H5.Dataset, start: number, shape: number[], dtype: Dtype): Uint8Array {
  const size = byteLengthOf(dtype, shape);
  if (size === 0) return new Uint8Array();
  const pointer = size <= MAX_READ_BYTES ? Module._malloc(size) : 0;
  if (pointer === 0) {
    const reason = `${formatBytes(size)} are needed at once; the limit is ${formatBytes(MAX_READ_BYTES)}`;
    throw new BoxwoodError('limit-exceeded', reason);
  }
  const perAxis = (values: number[]): bigint[] | null => (shape.length > 0 ? values.map(BigInt) : null);
  const offset = perAxis(shape.map((_, axis) => (axis > 0 ? 0 : start)));
  const strides = perAxis(shape.map(() => 1));
  try {
    Module.get_dataset_data(dataset.file_id, dataset.path, perAxis(shape), offset, strides, BigInt(pointer));
    return Module.HEAPU8.slice(pointer, pointer + size);
  } finally {
    Module._free(pointer);
  }
}

/** The library hands over little-endian bytes, however they are stored. */
function numericType({ type, size, signed }: H5.Metadata): Dtype | undefined {
  const kind = type === TYPE_CLASS.float ? 'float' : type === TYPE_CLASS.integer ? (signed ? 'int' : 'uint') : '';
  const name = `${kind}${size * 8}`;
  return name in DTYPES ? (name as Dtype) : undefined;
}

/** The library's message is its whole call stack, whose last entry has the cause. */
function guarded<T>(place: Place, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof BoxwoodError) throw toBoxwoodError(cause, place);
    const message = String((cause as Error).message ?? cause);
    const reason = [...message.matchAll(/#\d+: .*? in \w+\(\): (.*)/g)].at(-1)?.[1] ?? message;
    const code = /No space left/i.test(message) ? 'disk-full' : 'corrupt';
    throw new BoxwoodError(code, `HDF5: ${reason}`, place, { cause });
  }
}
