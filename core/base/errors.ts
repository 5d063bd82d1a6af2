import { BoxwoodError, type ErrorCode, type ErrorData } from './boxwood-error.js';
import { outOfMemory, shortageThrown } from './out-of-memory.js';
import type { Place } from './public-types.js';

export { BoxwoodError, type ErrorCode, type ErrorData, type Place };

const SYSTEM_ERRORS: Record<string, [ErrorCode, string]> = {
  ENOENT: ['not-found', 'no such file or folder'],
  ENOTDIR: ['not-found', 'a part of this path is a file, not a folder'],
  EISDIR: ['unknown-format', 'this is a folder, where a file was expected'],
  EACCES: ['permission-denied', 'permission denied'],
  EPERM: ['permission-denied', 'permission denied'],
  EROFS: ['permission-denied', 'the file system is read-only'],
  ENOSPC: ['disk-full', 'the disk is full'],
  EDQUOT: ['disk-full', 'the disk quota is used up'],
  ESTALE: ['io-error', 'another machine removed or replaced it while it was open here'],
};

/** Like an error's `code`, but Node has no names for these two, which network file systems give. */
export function errnoName(error: unknown): string | undefined {
  const { code, errno } = error as { code?: string; errno?: number };
  if (errno === undefined) return code;
  const [quota, stale] = process.platform === 'darwin' ? [-69, -70] : [-122, -116];
  return errno === quota ? 'EDQUOT' : errno === stale ? 'ESTALE' : code;
}

/** Turns anything thrown into a `BoxwoodError`. `place` fills in what the error does not know itself. */
export function toBoxwoodError(thrown: unknown, place: Place = {}): BoxwoodError {
  const error = classify(thrown);
  const known = Object.fromEntries(Object.entries(error.place).filter(([, value]) => value !== undefined));
  const placed = new BoxwoodError(
    error.code,
    error.reason,
    { ...place, ...known },
    { hint: error.hint, cause: thrown },
  );
  if (thrown instanceof Error) placed.stack = thrown.stack;
  return placed;
}

function classify(thrown: unknown): BoxwoodError {
  const isKnown = thrown instanceof BoxwoodError && thrown.code === 'out-of-memory';
  const shortage = !isKnown && shortageThrown(thrown);
  if (shortage) return outOfMemory(shortage);
  if (thrown instanceof BoxwoodError) return thrown;
  if (!(thrown instanceof Error)) return new BoxwoodError('internal', String(thrown));
  if (thrown.name === 'AbortError') return new BoxwoodError('cancelled', 'Cancelled');
  const { path, syscall } = thrown as Error & { path?: string; syscall?: string };
  const code = errnoName(thrown);
  if (code === 'setup-failed') return new BoxwoodError(code, thrown.message);
  if (code && Object.hasOwn(SYSTEM_ERRORS, code)) return new BoxwoodError(...SYSTEM_ERRORS[code], { path });
  return new BoxwoodError(syscall ? 'io-error' : 'internal', thrown.message, { path });
}

/** Runs `work`, and says where it was if it fails. */
export function at<T>(place: Place, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw toBoxwoodError(error, place);
  }
}
