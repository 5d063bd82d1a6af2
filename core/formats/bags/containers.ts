// Opens any container of arrays, which is told by its content.
import { closing } from '../../base/closing.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isZip } from '../archives/zip.ts';
import { isMsgpackMap, msgpackValue, readMsgpackMap } from '../arrays/msgpack-numpy.ts';
import { isNpy } from '../arrays/npy.ts';
import { isSafetensors, readSafetensors } from '../arrays/safetensors.ts';
import type { ByteSource } from '../bytes/byte-source.ts';
import { fileAt, readHead } from '../bytes/file-source.ts';
import { isPickle } from '../python/pickle.ts';
import { decodeTorch, isTorch } from '../python/torch.ts';
import { Bag, unwrapped } from './bag.ts';
import { isHdf5, openHdf5 } from './hdf5.ts';
import { npyValue, npzBag } from './numpy.ts';

export const CONTAINER_TITLES = {
  npy: 'npy',
  npz: 'npz',
  torch: 'torch',
  pickle: 'pickle',
  safetensors: 'safetensors',
  msgpack: 'msgpack',
  hdf5: 'HDF5',
};

export type Container = keyof typeof CONTAINER_TITLES;

/** Any zip that is no torch file counts as an npz. */
export function containerOf(source: ByteSource): Container | undefined {
  const head = source.read(0, Math.min(source.size, 64));
  if (isNpy(head)) return 'npy';
  if (isHdf5(head)) return 'hdf5';
  if (isSafetensors(head)) return 'safetensors';
  if (isTorch(source)) return 'torch';
  if (isZip(head)) return 'npz';
  if (isPickle(head)) return 'pickle';
  return isMsgpackMap(head) ? 'msgpack' : undefined;
}

/**
 * What a file or an LMDB value holds: mostly a bag, but it may be a list or one array. `source` must stay readable,
 * since arrays are left in it. `path` is for a file that may be too large for memory.
 */
export function readContainer(source: ByteSource, path?: string): unknown {
  const container = containerOf(source);
  if (container === 'npy') return unwrapped(npyValue(source));
  if (container === 'npz') return npzBag(source, path);
  if (container === 'safetensors') return readSafetensors(source);
  if (container === 'torch' || container === 'pickle') return decodeTorch(source, { lazy: true });
  if (container === 'msgpack') return msgpackBag(readMsgpackMap(source.read(0, source.size)));
  throw new BoxwoodError('unknown-format', source.size === 0 ? 'it is empty' : 'it holds no saved arrays');
}

/** Like `readContainer`, and for HDF5 too, which must be read before `work` ends. */
export async function withContainer<T>(path: string, work: (content: unknown) => T | Promise<T>): Promise<T> {
  if (isHdf5(readHead(path))) return closing(await openHdf5(path), ({ bag }) => work(bag));
  return work(at({ path }, () => readContainer(fileAt(path), path)));
}

function msgpackBag(map: Map<string, unknown>): Bag {
  const valueOf = (stored: unknown): unknown => {
    const value = Array.isArray(stored) ? stored.map(valueOf) : msgpackValue(stored);
    return value instanceof Map ? msgpackBag(value) : value;
  };
  const get = (field: string): unknown => at({ field }, () => valueOf(map.get(field)));
  return new Bag(() => [...map.keys()].filter((name) => map.get(name) !== null), get);
}
