// HDF5 through h5wasm, whose Node build reads and writes the real file, so a slice costs only its own bytes.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type * as H5 from 'h5wasm/node';
import { at, BoxwoodError } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { startsWith } from '../bytes/byte-source.ts';
import { byteLengthOf, DTYPES, isFloat, type Dtype, type NdArray } from './ndarray.ts';

const MAGIC = Buffer.from('\x89HDF\r\n\x1a\n', 'latin1');
/** One read passes through the library's heap, which ends at 2 GiB. */
const MAX_READ_BYTES = 2 ** 30;
const TYPE_CLASS = { integer: 0, float: 1, text: 3 };
/** Deflate, shuffle, Fletcher-32, szip, n-bit and scale-offset. The others are plugins. */
const LAST_BUILT_IN_FILTER = 6;
const DATASETS_REMEMBERED = 16;

export interface Hdf5Dataset {
  shape: number[];
  /** `other` is a compound, an enum, a reference or a ragged array. */
  dtype: Dtype | 'text' | 'other';
}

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

/** `create` replaces the file, which should be a staged output. The caller closes it. */
export async function openHdf5(path: string, mode: 'read' | 'create' = 'read'): Promise<Hdf5File> {
  const h5 = await loadLibrary();
  try {
    return new Hdf5File(
      h5,
      path,
      guarded(path, undefined, () => new h5.File(path, mode === 'read' ? 'r' : 'w')),
    );
  } catch (error) {
    throw mode === 'read' ? whyUnreadable(path) : error;
  }
}

/** The library's message does not name the cause, but the superblock says how long the file should be. */
function whyUnreadable(path: string): BoxwoodError {
  const descriptor = at({ path }, () => openSync(path, 'r'));
  const head = Buffer.alloc(64);
  readSync(descriptor, head);
  const { size } = fstatSync(descriptor);
  closeSync(descriptor);
  if (!isHdf5(head)) return new BoxwoodError('unknown-format', 'not an HDF5 file', { path });
  const expected = Number(head.readBigUInt64LE([40, 44].at(head[8]) ?? 28));
  if (size >= expected)
    return new BoxwoodError('corrupt', 'the HDF5 file is damaged, or still being written', { path });
  return new BoxwoodError('truncated', `truncated: it has ${formatCount(size)} of its ${formatCount(expected)} bytes`, {
    path,
  });
}

export async function withHdf5<T>(
  path: string,
  mode: 'read' | 'create',
  work: (file: Hdf5File) => T | Promise<T>,
): Promise<T> {
  const file = await openHdf5(path, mode);
  try {
    return await work(file);
  } finally {
    file.close();
  }
}

/** Datasets are named by their path without the leading slash: `train`, `group/ids`. */
export class Hdf5File {
  readonly path: string;
  readonly #h5: typeof H5;
  readonly #file: H5.File;
  readonly #readable = new Map<string, H5.Dataset>();

  constructor(h5: typeof H5, path: string, file: H5.File) {
    this.#h5 = h5;
    this.path = path;
    this.#file = file;
  }

  /** The names at the top level or, with `deep`, at every level. Groups are among them. */
  names(deep = false): string[] {
    return guarded(this.path, undefined, () => (deep ? this.#file.paths() : this.#file.keys()));
  }

  /** The names in one group. The top level is the group ''. */
  members(group: string): string[] {
    return guarded(this.path, group || undefined, () => this.#group(group)?.keys() ?? []);
  }

  isGroup(name: string): boolean {
    return guarded(this.path, name, () => this.#group(name) !== undefined);
  }

  /** Those of a group's attributes that are one number or text. */
  scalarAttributes(group: string): Map<string, unknown> {
    return guarded(this.path, group || undefined, () => {
      const scalars = Object.entries(this.#group(group)?.attrs ?? {}).filter(
        ([, { shape, metadata }]) =>
          shape?.length === 0 &&
          Object.values(TYPE_CLASS).includes(metadata.type) &&
          (metadata.type !== TYPE_CLASS.float || metadata.size > 2),
      );
      return new Map(scalars.map(([name, attribute]) => [name, attribute.json_value]));
    });
  }

  /** Undefined for a group, a link to another file, and a name that is absent. */
  dataset(name: string): Hdf5Dataset | undefined {
    return guarded(this.path, name, () => {
      const metadata = this.#find(name)?.metadata;
      if (!metadata?.shape) return undefined;
      const dtype = numericType(metadata) ?? (metadata.type === TYPE_CLASS.text ? 'text' : 'other');
      return { shape: metadata.shape, dtype };
    });
  }

  /** An attribute of the file itself, such as ann-benchmarks' `distance`. */
  attribute(name: string): unknown {
    return guarded(this.path, name, () =>
      Object.hasOwn(this.#file.attrs, name) ? this.#file.attrs[name].json_value : undefined,
    );
  }

  /** Rows [start, end) of a numeric dataset, or all of it. Like a NumPy slice, it stops at the last row. */
  read(name: string, start = 0, end = Infinity): NdArray {
    return guarded(this.path, name, () => {
      const dataset = this.#require(name);
      const dtype = numericType(dataset.metadata);
      if (!dtype)
        throw new BoxwoodError('unsupported-format', 'the dataset does not hold plain numbers', {
          path: this.path,
          field: name,
        });
      const shape = (dataset.shape ?? []).map((length, axis) =>
        axis > 0 ? length : Math.max(0, Math.min(end, length) - start),
      );
      const size = byteLengthOf(dtype, shape);
      let bytes = new Uint8Array(0);
      if (size > 0) {
        this.#transfer(dataset, start, shape, size, (selection, pointer) => {
          this.#h5.Module.get_dataset_data(...selection);
          bytes = this.#h5.Module.HEAPU8.slice(pointer, pointer + size);
        });
      }
      return { dtype, shape, bytes };
    });
  }

  /** Rows [start, end) of a one-dimensional dataset of text or integers, as text. */
  readText(name: string, start = 0, end?: number): string[] {
    return guarded(this.path, name, () => {
      const dataset = this.#require(name);
      const items = dataset.shape?.length ? dataset.slice([[start, end ?? null]]) : [dataset.value];
      return Array.from(items as ArrayLike<unknown>, String);
    });
  }

  /** An empty dataset, to be filled with `write`. The library cannot create float16. */
  create(name: string, dtype: Exclude<Dtype, 'float16'>, shape: number[]): void {
    guarded(this.path, name, () => {
      // h5wasm creates a dataset only from its whole content, so this one starts without rows and grows.
      const rowBytes = Math.max(1, byteLengthOf(dtype, shape.slice(1)));
      const chunkRows = Math.max(1, Math.min(shape[0], Math.floor(2 ** 20 / rowBytes)));
      const lengths = (rows: number): bigint[] => shape.with(0, rows).map(BigInt);
      const layout = {
        ...this.#h5.dtype_to_metadata('<f'),
        type: isFloat(dtype) ? TYPE_CLASS.float : TYPE_CLASS.integer,
        size: DTYPES[dtype].size,
        signed: dtype.startsWith('int'),
        shape: lengths(0),
        maxshape: lengths(Math.max(1, shape[0])),
        chunks: lengths(chunkRows),
        compression: 0,
        compression_opts: [],
        track_order: false,
      };
      this.#h5.Module.create_dataset(this.#file.file_id, `/${name}`, 0n, layout);
      this.#require(name).resize(shape);
    });
  }

  /** `rows` must have the dataset's type and row shape. */
  write(name: string, start: number, rows: NdArray): void {
    if (rows.bytes.length === 0) return;
    guarded(this.path, name, () =>
      this.#transfer(this.#require(name), start, rows.shape, rows.bytes.length, (selection, pointer) => {
        this.#h5.Module.HEAPU8.set(rows.bytes, pointer);
        this.#h5.Module.set_dataset_data(...selection);
      }),
    );
  }

  /** A whole dataset of UTF-8 strings. */
  writeText(name: string, values: string[]): void {
    guarded(this.path, name, () =>
      this.#file.create_dataset({ name, data: values, shape: [values.length], dtype: 'S' }),
    );
  }

  writeAttribute(name: string, value: string | number): void {
    guarded(this.path, name, () => this.#file.create_attribute(name, value));
  }

  close(): void {
    guarded(this.path, undefined, () => this.#file.close());
  }

  #group(name: string): H5.Group | undefined {
    const found = name ? this.#file.get(name) : this.#file;
    return found instanceof this.#h5.Group ? found : undefined;
  }

  #find(name: string): H5.Dataset | undefined {
    const found = this.#file.get(name);
    return found instanceof this.#h5.Dataset ? found : undefined;
  }

  #require(name: string): H5.Dataset {
    const known = this.#readable.get(name);
    if (known) return known;
    const dataset = this.#find(name);
    if (!dataset) throw new BoxwoodError('missing-field', `there is no dataset "${name}"`, { path: this.path });
    // A read that fails inside the library would leave the file open.
    const plugin = dataset.filters.find(({ id }) => id > LAST_BUILT_IN_FILTER);
    if (plugin) {
      const reason = `it is compressed with the plugin ${plugin.name || plugin.id}; save it with gzip or uncompressed`;
      throw new BoxwoodError('unsupported-format', reason, { path: this.path, field: name });
    }
    if (this.#readable.size < DATASETS_REMEMBERED) this.#readable.set(name, dataset);
    return dataset;
  }

  /** Raw bytes go through the heap, since h5wasm's own `slice` does not know float16. */
  #transfer(
    dataset: H5.Dataset,
    start: number,
    shape: number[],
    size: number,
    move: (selection: Parameters<typeof H5.Module.get_dataset_data>, pointer: number) => void,
  ): void {
    const { Module } = this.#h5;
    const pointer = size <= MAX_READ_BYTES ? Module._malloc(size) : 0;
    if (pointer === 0) {
      const reason = `${formatBytes(size)} are needed at once; the limit is ${formatBytes(MAX_READ_BYTES)}`;
      throw new BoxwoodError('limit-exceeded', reason, { path: this.path, field: dataset.path.slice(1) });
    }
    const perAxis = (value: (length: number, axis: number) => number): bigint[] | null =>
      shape.length > 0 ? shape.map((length, axis) => BigInt(value(length, axis))) : null;
    const [count, offset, strides] = [
      perAxis((length) => length),
      perAxis((_, axis) => (axis > 0 ? 0 : start)),
      perAxis(() => 1),
    ];
    try {
      move([dataset.file_id, dataset.path, count, offset, strides, BigInt(pointer)], pointer);
    } finally {
      Module._free(pointer);
    }
  }
}

/** The library hands over little-endian bytes, however they are stored. */
function numericType({ type, size, signed }: H5.Metadata): Dtype | undefined {
  const kind = type === TYPE_CLASS.float ? 'float' : type === TYPE_CLASS.integer ? (signed ? 'int' : 'uint') : '';
  const name = `${kind}${size * 8}`;
  return name in DTYPES ? (name as Dtype) : undefined;
}

/** The library's message is its whole call stack, whose last entry has the cause. */
function guarded<T>(path: string, field: string | undefined, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof BoxwoodError) throw cause;
    const message = String((cause as Error).message ?? cause);
    const reason = [...message.matchAll(/#\d+: .*? in \w+\(\): (.*)/g)].at(-1)?.[1] ?? message;
    const code = /No space left/i.test(message) ? 'disk-full' : 'corrupt';
    throw new BoxwoodError(code, `HDF5: ${reason}`, { path, field }, { cause });
  }
}
