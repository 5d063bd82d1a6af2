// Writes values whose arrays Python reads as torch tensors.
import { BoxwoodError } from '../../base/errors.ts';
import { encodeZip } from '../archives/zip.ts';
import { elementCount, type NdArray } from '../arrays/ndarray.ts';
import { rowMajorStrides } from '../arrays/stored-array.ts';
import { OP } from './pickle-tokens.ts';
import { Global } from './pickle-values.ts';
import { call, encodePickle, Form, tuple, type Picklable } from './pickle-writer.ts';
import { STORAGE_CLASSES } from './torch.ts';

const LEGACY_MAGIC = 0x1950a86a20f9469cfc6cn;
const LEGACY_VERSION = 1001;

export function tensorOver(storage: Picklable, { shape }: NdArray): Form {
  const layout = [0, tuple(...shape), tuple(...rowMajorStrides(shape))];
  return call('torch._utils._rebuild_tensor_v2', [storage, ...layout, false, call('collections.OrderedDict', [])]);
}

export function storageId(array: NdArray, key: number, ...rest: Picklable[]): Form {
  const type = STORAGE_CLASSES[array.dtype];
  if (!type) throw new BoxwoodError('unsupported-format', `${array.dtype} cannot be saved as a torch tensor`);
  const id = tuple('storage', new Global(type), String(key), 'cpu', elementCount(array.shape), ...rest);
  return new Form((writer) => writer.value(id).op(OP.BINPERSID));
}

/** What `torch.save` writes: a zip, of under 4 GiB. */
export function encodeTorch(value: Picklable): Buffer {
  const storages: [string, Uint8Array][] = [];
  const array = (tensor: NdArray): Form => {
    const key = storages.push([`archive/data/${storages.length}`, tensor.bytes]) - 1;
    return tensorOver(storageId(tensor, key), tensor);
  };
  const pickle = encodePickle(value, { protocol: 2, array });
  return encodeZip([['archive/data.pkl', pickle], ...storages, ['archive/version', Buffer.from('3\n')]], false);
}

/** What `pickle.dump` writes. */
export function encodePickledTensors(value: Picklable): Buffer {
  const array = (tensor: NdArray): Form => {
    const container = legacyContainer(encodePickle(storageId(tensor, 0, null), { protocol: 2 }), [tensor]);
    return tensorOver(call('torch.storage._load_from_bytes', [container]), tensor);
  };
  return encodePickle(value, { array });
}

export function legacyContainer(pickle: Buffer, arrays: NdArray[]): Buffer {
  const small = (value: Picklable): Buffer => encodePickle(value, { protocol: 2 });
  const system = { protocol_version: LEGACY_VERSION, little_endian: true, type_sizes: { short: 2, int: 4, long: 4 } };
  const data = arrays.flatMap(({ shape, bytes }) => [
    new Uint8Array(BigInt64Array.of(BigInt(elementCount(shape))).buffer),
    bytes,
  ]);
  const keys = small(arrays.map((_, key) => String(key)));
  return Buffer.concat([...[LEGACY_MAGIC, LEGACY_VERSION, system].map(small), pickle, keys, ...data]);
}
