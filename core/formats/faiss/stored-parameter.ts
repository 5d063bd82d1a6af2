// Where a FAISS file keeps its main search parameter, for an IVF or HNSW index with at most an id map around it.
import type { ByteSource } from '../bytes/byte-source.ts';
import { HEADER_BYTES, readFaissHeader } from './faiss-file.ts';

export interface StoredParameter {
  name: 'nprobe' | 'efSearch';
  value: number;
  /** Of its low four bytes. */
  offset: number;
  lists?: number;
}

/** The bytes of an element in each of a graph's arrays: probabilities, widths, levels, offsets and neighbours. */
const GRAPH_ARRAYS = [8, 4, 4, 8, 4];

export function findStoredParameter(file: ByteSource): StoredParameter | undefined {
  const outer = readFaissHeader(file);
  if (outer.metric === 'other') return undefined;
  const start = outer.tag.startsWith('IxM') ? HEADER_BYTES : 0;
  const { tag } = readFaissHeader(file, start);
  const lengthAt = (offset: number): number => Number(file.read(offset, 8).readBigUInt64LE());
  const body = start + HEADER_BYTES;
  if (tag.startsWith('Iw'))
    return { name: 'nprobe', value: lengthAt(body + 8), offset: body + 8, lists: lengthAt(body) };
  if (!tag.startsWith('IHN')) return undefined;
  // The entry point, the top level and efConstruction come between the arrays and efSearch.
  const offset = GRAPH_ARRAYS.reduce((at, bytes) => at + 8 + lengthAt(at) * bytes, body) + 12;
  return { name: 'efSearch', value: file.read(offset, 4).readInt32LE(), offset };
}
