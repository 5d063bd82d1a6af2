// What `torch.save` and `pickle.dump` make of tensors. A tensor is read as a `StoredArray`, bfloat16 as float32.
import { BoxwoodError } from '../../base/errors.ts';
import { isZip, listZip, readZipEntry, zipDataOffset, type ZipEntry } from '../archives/zip.ts';
import { descrOf, DTYPES, type Dtype } from '../arrays/ndarray.ts';
import { StoredArray, storedItemSize } from '../arrays/stored-array.ts';
import { memorySource, startsWith, type ByteSource } from '../bytes/byte-source.ts';
import { Span } from '../bytes/span.ts';
import { rawData } from './pickle-numpy.ts';
import { damaged, Global, lengthsOf, type Constructors } from './pickle-values.ts';
import { decodePickle, runPickle, settle, type PickleOptions, type PickleValue } from './pickle.ts';

const LEGACY_START = Buffer.from('8a0a6cfc9c46f9206aa85019', 'hex');

/** Other types have no storage class of their own. */
export const STORAGE_CLASSES: Partial<Record<Dtype | 'bfloat16', string>> = {
  float16: 'torch.HalfStorage',
  bfloat16: 'torch.BFloat16Storage',
  float32: 'torch.FloatStorage',
  float64: 'torch.DoubleStorage',
  int8: 'torch.CharStorage',
  int16: 'torch.ShortStorage',
  int32: 'torch.IntStorage',
  int64: 'torch.LongStorage',
  uint8: 'torch.ByteStorage',
  bool: 'torch.BoolStorage',
};

/** By the name of a storage class or a dtype. */
const DESCRS = new Map([['torch.storage.UntypedStorage', '|u1']]);
for (const type of [...(Object.keys(DTYPES) as Dtype[]), 'bfloat16' as const]) {
  const descr = type === 'bfloat16' ? type : descrOf(type);
  DESCRS.set(`torch.${type}`, descr).set(STORAGE_CLASSES[type] ?? `torch.${type}`, descr);
}

function descrNamed(type: unknown): string {
  const descr = type instanceof Global && DESCRS.get(type.name);
  if (!descr) throw damaged('a tensor has no element type');
  return descr;
}

class Storage implements ByteSource {
  readonly descr: string;
  readonly size: number;
  /** A legacy file has it after the pickle. */
  data?: ByteSource;

  constructor(type: unknown, count: unknown) {
    this.descr = descrNamed(type);
    this.size = lengthsOf([count])[0] * storedItemSize(this.descr);
  }

  read(offset: number, length: number): Buffer {
    if (!this.data) throw damaged('a tensor has no data');
    return this.data.read(offset, length);
  }
}

function tensor([data, start, lengths, steps]: unknown[], type?: unknown): StoredArray {
  const shape = lengthsOf(lengths);
  const strides = lengthsOf(steps);
  const [offset] = lengthsOf([start]);
  if (!(data instanceof Storage) || strides.length !== shape.length) throw damaged('a tensor has no valid storage');
  return new StoredArray({ data, descr: type ? descrNamed(type) : data.descr, shape, offset, strides });
}

const TENSOR_CONSTRUCTORS: Constructors = {
  ...Object.fromEntries([...DESCRS.keys()].map((name) => [name, null])),
  'torch._utils._rebuild_tensor': (args) => tensor(args),
  'torch._utils._rebuild_tensor_v2': (args) => tensor(args),
  'torch._utils._rebuild_tensor_v3': (args) => tensor(args, args[6]),
  'torch._utils._rebuild_parameter': ([data]) => data,
  'torch.Size': ([lengths]) => lengthsOf(lengths),
};

/** Pass these as `constructors` to read a plain pickle that holds tensors. */
export const TORCH_CONSTRUCTORS: Constructors = {
  ...TENSOR_CONSTRUCTORS,
  'torch.storage._load_from_bytes': ([raw]) => readLegacy(rawData(raw), {}),
};

export function isTorch(source: ByteSource): boolean {
  const head = source.read(0, Math.min(source.size, 32));
  if (isZip(head)) return listZip(source).some(isMainPickle);
  return head[0] === 0x80 && head.includes(LEGACY_START);
}

/** A zip or legacy container, or else a plain pickle that may hold tensors. */
export function decodeTorch(input: Uint8Array | ByteSource, options: PickleOptions = {}): PickleValue {
  const source = input instanceof Uint8Array ? memorySource(input) : input;
  if (isZip(source.read(0, Math.min(source.size, 4)))) return settle(readZip(source, options), source, options.lazy);
  if (isTorch(source)) return settle(readLegacy(source, options), source, options.lazy);
  return decodePickle(source, { ...options, constructors: TORCH_CONSTRUCTORS });
}

function isMainPickle({ name }: ZipEntry): boolean {
  return /^[^/]*\/data\.pkl$/.test(name);
}

/** Options under which each storage that the pickle names is put into `storages`. */
function collecting(storages: Map<unknown, Storage>, options: PickleOptions): PickleOptions {
  const persistentLoad = (id: unknown): Storage => {
    const [tag, type, key, , count, view] = Array.isArray(id) ? (id as unknown[]) : [];
    if (tag !== 'storage' || typeof key !== 'string' || view) throw damaged('it refers to what is not a plain storage');
    const storage = storages.get(key) ?? new Storage(type, count);
    storages.set(key, storage);
    return storage;
  };
  return { ...options, constructors: TENSOR_CONSTRUCTORS, persistentLoad };
}

function bigEndian(): BoxwoodError {
  return new BoxwoodError('unsupported-format', 'the torch file was saved on a big-endian machine');
}

function readZip(source: ByteSource, options: PickleOptions): unknown {
  const entries = listZip(source);
  const main = entries.find(isMainPickle);
  if (!main) throw new BoxwoodError('unknown-format', 'this zip is not a torch file: it has no data.pkl');
  const byName = new Map(entries.map((entry) => [entry.name.slice(main.name.indexOf('/') + 1), entry]));
  const order = byName.get('byteorder');
  if (order && !startsWith(readZipEntry(source, order), Buffer.from('little'))) throw bigEndian();
  const storages = new Map<string, Storage>();
  const { value } = runPickle(memorySource(readZipEntry(source, main)), 0, collecting(storages, options));
  for (const [key, storage] of storages) {
    const entry = byName.get(`data/${key}`);
    if (entry?.size !== storage.size) throw damaged(`storage ${key} is missing or has the wrong size`);
    if (entry.method !== 0) storage.data = memorySource(readZipEntry(source, entry));
    else storage.data = new Span(source, zipDataOffset(source, entry), entry.size);
  }
  return value;
}

function readLegacy(source: ByteSource, options: PickleOptions): unknown {
  let offset = 0;
  const next = (withOptions: PickleOptions = {}): unknown => {
    const { value, end } = runPickle(source, offset, withOptions);
    offset = end;
    return value;
  };
  const [, , system] = [next(), next(), next()];
  if (system instanceof Map && system.get('little_endian') === false) throw bigEndian();
  const storages = new Map<unknown, Storage>();
  const value = next(collecting(storages, options));
  const keys = next();
  for (const key of Array.isArray(keys) ? keys : []) {
    const storage = storages.get(key);
    const count = Number(source.read(offset, 8).readBigInt64LE());
    if (!storage || count * storedItemSize(storage.descr) !== storage.size)
      throw damaged('a storage has the wrong size');
    storage.data = new Span(source, offset + 8, storage.size);
    offset += 8 + storage.size;
  }
  return value;
}
