// The engine on our own addon over libfaiss.
import { closeSync, openSync } from 'node:fs';
import { BoxwoodError, toBoxwoodError, type ErrorCode } from '../base/errors.ts';
import { ndarray } from '../formats/ndarray.ts';
import { faissAddon, type JobTail, type NativeIndex } from '../native/faiss.ts';
import { runJob } from '../native/job.ts';
import { threadCount } from '../parallel/pool.ts';
import { withFile } from '../storage/files.ts';
import { nonFiniteRows } from '../vectors/read-vectors.ts';
import type { EngineIndex, FaissEngine } from './engine.ts';
import { readFaissHeader, unreadableType } from './faiss-file.ts';
import { emptyHits, type EngineMetric, type Hits, type Work } from './hits.ts';

export function nativeEngine(): FaissEngine | undefined {
  const addon = faissAddon();
  if (!addon) return undefined;
  const { version } = addon;
  return {
    name: 'native',
    version,

    async create(factory: string, dim: number, metric: EngineMetric, work: Work): Promise<EngineIndex> {
      const native = new addon.Index();
      await call(work, 'bad-value', (...job) => native.create(factory, dim, metric === 'l2', ...job));
      return wrap(native, dim);
    },

    async read(path: string, work: Work): Promise<EngineIndex> {
      const { dim } = withFile(path, readFaissHeader);
      const native = new addon.Index();
      try {
        await withDescriptor(path, 'r', (file) => call(work, 'corrupt', (...job) => native.read(file, ...job)));
      } catch (thrown) {
        const error = toBoxwoodError(thrown);
        const tag = error.reason.includes('unknown qtype')
          ? 'IxSQ'
          : /Index type \w+ \("(.*)"\) not recognized/.exec(error.reason)?.[1];
        throw tag === undefined ? error : unreadableType(path, tag, version);
      }
      return wrap(native, dim);
    },
  };
}

function wrap(native: NativeIndex, dim: number): EngineIndex {
  return {
    dim,

    async train(vectors: Float32Array, work: Work): Promise<void> {
      requireFinite(vectors, dim);
      await call(work, 'bad-value', (...job) => native.train(vectors, ...job));
    },

    async add(vectors: Float32Array, ids: BigInt64Array | undefined, work: Work): Promise<void> {
      requireFinite(vectors, dim);
      await call(work, 'bad-value', (...job) => native.add(vectors, ids ?? new BigInt64Array(), ...job));
    },

    async search(queries: Float32Array, k: number, work: Work): Promise<Hits> {
      requireFinite(queries, dim);
      const { scores, labels } = emptyHits(queries.length / dim, k);
      await call(work, 'unsupported-format', (...job) => native.search(queries, k, scores, labels, ...job));
      return { scores, labels };
    },

    async reconstruct(ids: BigInt64Array, work: Work): Promise<Float32Array> {
      const vectors = new Float32Array(ids.length * dim);
      await call(work, 'unsupported-format', (...job) => native.reconstruct(ids, vectors, ...job));
      return vectors;
    },

    write: (path: string, work: Work): Promise<void> =>
      withDescriptor(path, 'w', (file) => call(work, 'unsupported-format', (...job) => native.write(file, ...job))),

    close: (): void => native.close(),
  };
}

function requireFinite(vectors: Float32Array, dim: number): void {
  const [bad] = nonFiniteRows(ndarray('float32', [Math.floor(vectors.length / dim), dim], vectors));
  if (bad) throw new BoxwoodError('non-finite', `column ${bad.column} is not a finite number`, { row: bad.row });
}

async function withDescriptor(path: string, flags: string, use: (descriptor: number) => Promise<void>): Promise<void> {
  try {
    const descriptor = openSync(path, flags);
    await use(descriptor).finally(() => closeSync(descriptor));
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

/** FAISS has one kind of exception, so the caller says what a refusal of its call means. */
function call(work: Work, refusal: ErrorCode, start: (...job: JobTail) => Promise<void>): Promise<void> {
  return runJob(work.signal, (cancel) =>
    start(threadCount(work.threads), cancel).catch((error: NodeJS.ErrnoException) => {
      throw translate(error, refusal);
    }),
  );
}

function translate(cause: NodeJS.ErrnoException, refusal: ErrorCode): Error {
  const { code, message } = cause;
  if (code === 'unknown-key') return new BoxwoodError(code, 'the index has no such id', { key: message });
  if (code === 'truncated' || code === 'internal') return new BoxwoodError(code, message);
  if (code === 'ENOMEM') return new BoxwoodError('limit-exceeded', 'the index needs more memory than there is');
  if (code) return Object.assign(cause, { syscall: 'io' });
  const reason = message.replace(/^Error in .*? at \S+:\d+: (Error: )?('.*?' failed: )?/s, '');
  return new BoxwoodError(refusal, `FAISS reports: ${reason.trim()}`, {}, { cause });
}
