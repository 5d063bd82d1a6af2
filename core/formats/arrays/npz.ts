// NumPy's .npz: a zip of .npy members.
import { at, BoxwoodError } from '../../base/errors.ts';
import { encodeZip, isZip, listZip, readZipEntry, type ZipEntry } from '../archives/zip.ts';
import type { ByteSource } from '../bytes/byte-source.ts';
import type { NdArray } from './ndarray.ts';
import { decodeNpy, encodeNpy } from './npy.ts';

/** `savez(allow_pickle=…)` stored its own argument as an array before NumPy 2.2. */
const STRAY_MEMBER = 'allow_pickle.npy';

/** The arrays' names, in stored order, without reading any. */
export function listNpz(source: ByteSource): Map<string, ZipEntry> {
  if (!isZip(source.read(0, Math.min(4, source.size)))) {
    throw new BoxwoodError('unknown-format', source.size === 0 ? 'the file is empty' : 'not a NumPy .npz file');
  }
  const members = listZip(source).filter(({ name }) => name.endsWith('.npy') && name !== STRAY_MEMBER);
  return new Map(members.map((entry) => [entry.name.slice(0, -'.npy'.length), entry]));
}

/** All arrays, or those of `only` that exist. */
export function decodeNpz(
  source: ByteSource,
  only?: readonly string[],
  members = listNpz(source),
): Map<string, NdArray> {
  const arrays = new Map<string, NdArray>();
  for (const [field, entry] of members) {
    if (only && !only.includes(field)) continue;
    const array = at({ field }, () => decodeNpy(readZipEntry(source, entry)));
    arrays.set(field, array);
  }
  return arrays;
}

export function encodeNpz(arrays: Iterable<[string, NdArray]>, compress: boolean): Buffer {
  return encodeZip(
    Array.from(arrays, ([name, array]) => [`${name}.npy`, encodeNpy(array)]),
    compress,
  );
}
