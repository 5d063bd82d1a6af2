// The contract between Boxwood and a FAISS library. Exact indexes need none: see exact-file.ts and exact-search.ts.
import { BoxwoodError } from '../base/errors.ts';
import type { EngineMetric, Hits, Work } from './hits.ts';
import { nativeEngine } from './native-engine.ts';

/** An index held by FAISS, whose labels are its ids. Vectors are [count, dim]; a NaN or an infinity is an error. */
export interface EngineIndex {
  readonly dim: number;
  train(vectors: Float32Array, work: Work): Promise<void>;
  /** Without ids, rows are numbered on from those already there. */
  add(vectors: Float32Array, ids: BigInt64Array | undefined, work: Work): Promise<void>;
  search(queries: Float32Array, k: number, work: Work): Promise<Hits>;
  /** What the index holds for these ids, which is approximate if it compresses. An absent one is `unknown-key`. */
  reconstruct(ids: BigInt64Array, work: Work): Promise<Float32Array>;
  /** Writes in place: give it a path from `writeOutput`. */
  write(path: string, work: Work): Promise<void>;
  /** Calls that are running still finish. */
  close(): void;
}

export interface FaissEngine {
  name: 'native';
  /** Of FAISS. */
  version: string;
  create(factory: string, dim: number, metric: EngineMetric, work: Work): Promise<EngineIndex>;
  read(path: string, work: Work): Promise<EngineIndex>;
}

/** The first that this machine has is used. */
const ENGINES: (() => FaissEngine | undefined)[] = [nativeEngine];

export function findEngine(): FaissEngine | undefined {
  return ENGINES.values()
    .map((load) => load())
    .find(Boolean);
}

export function requireEngine(): FaissEngine {
  const engine = findEngine();
  if (engine) return engine;
  throw new BoxwoodError('unavailable', 'only exact indexes work without the FAISS library, which is not installed');
}
