import { constants, inflateRawSync } from 'node:zlib';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { damagedMember, zipMemberChunks } from '../../../formats/archives/zip-stream.ts';
import { isZip, readZipEntry, requireReadable, zipDataOffset, type ZipEntry } from '../../../formats/archives/zip.ts';
import { byteLengthOf, normalizedArray, parseDescr, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { readNpyHeader } from '../../../formats/arrays/npy.ts';
import { listNpz } from '../../../formats/arrays/npz.ts';
import { memorySource, type ByteSource } from '../../../formats/bytes/byte-source.ts';
import { fileAt, withFile } from '../../../formats/bytes/file-source.ts';
import { idsOfNpy, MAX_IDS_BYTES } from '../ids-file.ts';
import { namedStoredArray, sourceOfArrays, type NamedArray } from './named-arrays.ts';
import { storedNpy } from './npy.ts';
import type { SourceOptions, VectorFormat, VectorSource } from './source.ts';

const HEAD_BYTES = 4096;

export const npzFormat: VectorFormat = {
  matches: (path: string, head: Buffer): boolean => isZip(head) && (head.includes('.npy') || /\.npz$/i.test(path)),
  fileName: /\.npz$/i,
  open(path: string, options: SourceOptions): VectorSource {
    const arrays = withFile(path, (file) => {
      const members = listNpz(file);
      if (members.has('indptr') && members.has('indices')) {
        throw new BoxwoodError('unsupported-format', 'it holds a sparse matrix; save `matrix.toarray()` instead');
      }
      return Array.from(members, ([name, entry]) => at({ field: name }, () => member(path, file, name, entry)));
    });
    return sourceOfArrays(path, 'npz', arrays, options);
  },
};

function member(path: string, file: ByteSource, name: string, entry: ZipEntry): NamedArray {
  const start = zipDataOffset(file, entry);
  const stored = file.read(start, Math.min(HEAD_BYTES, entry.compressedSize));
  const head = requireReadable(entry) ? inflatedHead(stored) : stored;
  const { descr, shape, fortranOrder, dataOffset } = readNpyHeader(memorySource(head));
  const whole = (maxBytes?: number): ByteSource => memorySource(readZipEntry(fileAt(path), entry, maxBytes));
  const ids = (): ReturnType<typeof idsOfNpy> => idsOfNpy(whole(MAX_IDS_BYTES));
  if (!/^.[fiub]/.test(descr)) return { name, dtype: descr, shape, ids };
  const { dtype } = parseDescr(descr);
  if (entry.size !== dataOffset + byteLengthOf(dtype, shape)) throw damagedMember('its size does not fit its shape');

  async function* pieces(rows: number): AsyncGenerator<NdArray> {
    if (fortranOrder || shape.length !== 2)
      return yield* namedStoredArray(name, storedNpy(whole())).pieces?.(rows) ?? [];
    const rowBytes = byteLengthOf(dtype, shape.slice(1));
    let rest: Buffer = Buffer.alloc(0);
    let [skip, left] = [dataOffset, shape[0]];
    for await (const chunk of zipMemberChunks(path, entry)) {
      rest = Buffer.concat([rest, chunk.subarray(skip)]);
      skip = Math.max(0, skip - chunk.length);
      const ready = Math.min(left, Math.floor(rest.length / rowBytes));
      if (ready > 0) yield normalizedArray(descr, [ready, shape[1]], rest.subarray(0, ready * rowBytes));
      rest = rest.subarray(ready * rowBytes);
      left -= ready;
    }
  }

  return { name, dtype, shape, ids, pieces };
}

function inflatedHead(stored: Buffer): Buffer {
  try {
    return inflateRawSync(stored, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch (error) {
    throw damagedMember((error as Error).message);
  }
}
