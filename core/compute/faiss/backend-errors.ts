// What both backends check before a call, and say after a refusal.
import { BoxwoodError, toBoxwoodError, type ErrorCode } from '../../base/errors.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { unreadableType } from '../../formats/faiss/faiss-file.ts';
import { nonFiniteRows } from '../vectors/maths.ts';

export function requireFinite(vectors: Float32Array, dim: number): void {
  const [bad] = nonFiniteRows(ndarray('float32', [Math.floor(vectors.length / dim), dim], vectors));
  if (bad) throw new BoxwoodError('non-finite', `column ${bad.column} is not a finite number`, { row: bad.row });
}

/** FAISS has one kind of exception, so the caller says what a refusal of its call means. */
export function faissRefusal(cause: Error, code: ErrorCode): BoxwoodError {
  const reason = cause.message.replace(/^Error in .*? at \S+:\d+: (Error: )?('.*?' failed: (?=\S))?/s, '');
  return new BoxwoodError(code, `FAISS reports: ${reason.trim()}`, {}, { cause });
}

export function readFailure(thrown: unknown, path: string, library: string): BoxwoodError {
  const error = toBoxwoodError(thrown, { path });
  if (/read error in/.test(error.reason)) {
    return new BoxwoodError('truncated', 'truncated: the file ends in the middle of the index', { path });
  }
  const tag = error.reason.includes('unknown qtype')
    ? 'IxSQ'
    : /Index type \w+ \("(.*)"\) not recognized/.exec(error.reason)?.[1];
  return tag === undefined ? error : unreadableType(path, tag, library);
}
