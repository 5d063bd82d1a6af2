// The start of every FAISS file: a four-character tag, the dimension, the count and the metric. There is no version.
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { MAX_DIM } from '../arrays/ndarray.ts';
import type { ByteSource } from '../bytes/byte-source.ts';
import type { BackendMetric } from './metric.ts';

export const HEADER_BYTES = 37;
/** Two fields that FAISS no longer reads always hold this, which makes a good signature. */
const UNUSED = 1n << 20n;
const METRICS = ['ip', 'l2'] as const;

const TYPE_NAMES: [RegExp, string][] = [
  [/^IxF[I2l]/, 'flat'],
  [/^IxMp/, 'IDMap'],
  [/^IxM2/, 'IDMap2'],
  [/^IxSQ/, 'scalar quantiser'],
  [/^IxPq/, 'PQ'],
  [/^IPfs/, 'PQ fast-scan'],
  [/^IwFl/, 'IVF, flat'],
  [/^IwPQ/, 'IVF, PQ'],
  [/^IwSq/, 'IVF, scalar quantiser'],
  [/^IwPf/, 'IVF, PQ fast-scan'],
  [/^IHNf/, 'HNSW, flat'],
  [/^IHNp/, 'HNSW, PQ'],
  [/^IHNs/, 'HNSW, scalar quantiser'],
  [/^INS/, 'NSG'],
  [/^IxPT/, 'transformed (OPQ, PCA)'],
  [/^IxRF/, 'refined'],
  [/^IwIQ/, 'IVF with an independent quantiser'],
  [/^(IHNc|IHc2)/, 'CAGRA'],
  [/^(I[xw]r[qrf]|Irfs)/, 'RaBitQ'],
  [/^(IwPn|IxFP|IxFp|IHfP|IxRP)/, 'Panorama'],
  [/^(ISV|ILVQ)/, 'SVS'],
];
const BINARY_TAG = /^IB(xF|wF|Hf|Hc|Mp|M2|Hh|Hm|Ff)/;

export interface FaissHeader {
  tag: string;
  dim: number;
  count: number;
  trained: boolean;
  /** `other` is L1, Jaccard and the like. */
  metric: BackendMetric | 'other';
}

/** `head` is a file's first bytes, however few. */
export function isFaissFile(head: Buffer): boolean {
  const tag = head.toString('latin1', 0, 4);
  if (BINARY_TAG.test(tag) || TYPE_NAMES.some(([pattern]) => pattern.test(tag))) return head.includes(0, 4);
  return tag.startsWith('I') && head.length >= 32 && head.readBigInt64LE(16) === UNUSED;
}

export function typeName(tag: string): string {
  return TYPE_NAMES.find(([pattern]) => pattern.test(tag))?.[1] ?? JSON.stringify(tag);
}

export function readFaissHeader(source: ByteSource, offset = 0): FaissHeader {
  const tag = source.read(offset, 4).toString('latin1');
  if (BINARY_TAG.test(tag)) {
    throw new BoxwoodError('unsupported-format', 'this is a binary (Hamming) FAISS index; Boxwood reads float indexes');
  }
  const bytes = source.read(offset, HEADER_BYTES);
  const dim = bytes.readInt32LE(4);
  const count = Number(bytes.readBigInt64LE(8));
  if (dim < 1 || dim > MAX_DIM || count < 0 || !Number.isSafeInteger(count)) {
    const reason = `the index is damaged: it claims ${formatCount(count)} vectors of ${formatCount(dim)} dimensions`;
    throw new BoxwoodError('corrupt', reason, { offset });
  }
  return { tag, dim, count, trained: bytes[32] !== 0, metric: METRICS[bytes.readInt32LE(33)] ?? 'other' };
}

export function encodeFaissHeader(tag: string, dim: number, count: number, metric: BackendMetric): Buffer {
  const bytes = Buffer.alloc(HEADER_BYTES);
  bytes.write(tag, 'latin1');
  bytes.writeInt32LE(dim, 4);
  bytes.writeBigInt64LE(BigInt(count), 8);
  bytes.writeBigInt64LE(UNUSED, 16);
  bytes.writeBigInt64LE(UNUSED, 24);
  bytes[32] = 1;
  bytes.writeInt32LE(METRICS.indexOf(metric), 33);
  return bytes;
}

/** For a type, perhaps a nested one, that the FAISS library does not know. */
export function unreadableType(path: string, tag: string, library: string): BoxwoodError {
  if (!/^I\w{3}$/.test(tag)) return new BoxwoodError('corrupt', 'the index is damaged: a part has no type', { path });
  const reason = `it holds a ${typeName(tag)} index (tag ${tag}) of a kind that ${library} cannot read`;
  const hint = 'Point FAISS_ROOT at a newer libfaiss, or build an index of another type from the vectors.';
  return new BoxwoodError('newer-format', reason, { path }, { hint });
}
