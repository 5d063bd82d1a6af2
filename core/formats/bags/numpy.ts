// What NumPy saves, as the values of a bag.
import { constants, inflateRawSync } from 'node:zlib';
import { at } from '../../base/errors.ts';
import { damagedMember, zipMemberChunks } from '../archives/zip-stream.ts';
import { readZipEntry, requireReadable, zipDataOffset, type ZipEntry } from '../archives/zip.ts';
import { byteLengthOf, elementCount, normalizedArray, parseDescr, type NdArray } from '../arrays/ndarray.ts';
import { readNpyHeader, storedNpy } from '../arrays/npy.ts';
import { listNpz } from '../arrays/npz.ts';
import { memorySource, type ByteSource } from '../bytes/byte-source.ts';
import { decodeTextItems } from '../python/pickle-numpy.ts';
import { isObjectArray } from '../python/pickle.ts';
import { decodeTorch } from '../python/torch.ts';
import { Bag, type BagArray, type BagList } from './bag.ts';

const HEAD_BYTES = 4096;

/** Reads only the header, which `head` may hold more cheaply than `source`. */
export function npyValue(source: ByteSource, head = source): BagArray | BagList {
  const header = readNpyHeader(head);
  const { descr, shape, dataOffset } = header;
  if (/^.?[fiub]/.test(descr)) return storedNpy(source, header);
  const read = (): unknown[] => {
    if (descr === '|O') {
      const value = decodeTorch(source.read(dataOffset, source.size - dataOffset));
      if (isObjectArray(value)) return value.items;
      // NumPy loads whatever the pickle holds, even if that is no array.
      return shape.length > 0 && Array.isArray(value) ? value : [value];
    }
    if (!/^.[US]\d+$/.test(descr)) parseDescr(descr); // It says what the array holds.
    const itemBytes = Number(descr.slice(2)) * (descr[1] === 'U' ? 4 : 1);
    return decodeTextItems(descr, source.read(dataOffset, elementCount(shape) * itemBytes));
  };
  let items: unknown[] | undefined;
  return {
    dtype: descr,
    shape,
    get items(): unknown[] {
      return (items ??= read());
    },
  };
}

/** With the file's `path`, members are read only when their values are, and matrices of any size can be streamed. */
export function npzBag(source: ByteSource, path?: string): Bag {
  const members = listNpz(source);
  const read = (entry: ZipEntry): unknown =>
    path ? lazyMember(path, source, entry) : npyValue(memorySource(readZipEntry(source, entry)));
  return new Bag(
    () => [...members.keys()],
    (field) => (members.has(field) ? at({ field }, () => read(members.get(field) as ZipEntry)) : undefined),
  );
}

function lazyMember(path: string, zip: ByteSource, entry: ZipEntry): BagArray | BagList {
  const stored = zip.read(zipDataOffset(zip, entry), Math.min(HEAD_BYTES, entry.compressedSize));
  const head = memorySource(requireReadable(entry) ? inflatedHead(stored) : stored);
  const { descr, shape, fortranOrder, dataOffset } = readNpyHeader(head);
  let whole: ByteSource | undefined;
  const content: ByteSource = {
    size: entry.size,
    read: (offset, length) => (whole ??= memorySource(readZipEntry(zip, entry))).read(offset, length),
  };
  if (!/^.?[fiub]/.test(descr)) return npyValue(content, head);
  const { dtype } = parseDescr(descr);
  if (entry.size !== dataOffset + byteLengthOf(dtype, shape)) throw damagedMember('its size does not fit its shape');

  async function* stream(): AsyncGenerator<NdArray> {
    const rowBytes = byteLengthOf(dtype, shape.slice(1));
    let rest: Buffer = Buffer.alloc(0);
    let skip = dataOffset;
    for await (const chunk of zipMemberChunks(path, entry)) {
      rest = Buffer.concat([rest, chunk.subarray(skip)]);
      skip = Math.max(0, skip - chunk.length);
      const ready = Math.floor(rest.length / rowBytes) || 0;
      if (ready > 0) yield normalizedArray(descr, shape.with(0, ready), rest.subarray(0, ready * rowBytes));
      rest = rest.subarray(ready * rowBytes);
    }
  }

  return Object.assign(npyValue(content, head), fortranOrder || shape.length < 2 ? {} : { stream });
}

function inflatedHead(stored: Buffer): Buffer {
  try {
    return inflateRawSync(stored, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch (error) {
    throw damagedMember((error as Error).message);
  }
}
