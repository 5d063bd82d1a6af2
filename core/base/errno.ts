import { getSystemErrorMessage, getSystemErrorName } from 'node:util';
import { toBoxwoodError, type BoxwoodError } from './errors.ts';

/** For C++, which reports a failed system call by its error number. */
export function errnoError(errno: number, syscall: string, path: string): BoxwoodError {
  const error = new Error(`${syscall} failed: ${getSystemErrorMessage(-errno)}`);
  return toBoxwoodError(Object.assign(error, { code: getSystemErrorName(-errno), errno: -errno, syscall }), { path });
}
