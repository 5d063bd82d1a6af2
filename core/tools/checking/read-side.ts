import { basename } from 'node:path';
import { BoxwoodError, toBoxwoodError, type ErrorCode } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import type { FaultCode, Findings } from './problems.ts';

const NOT_THE_FILES_FAULT: ErrorCode[] = ['permission-denied', 'io-error', 'out-of-memory', 'cancelled'];

/** Reads a side file. One that is missing or broken is a finding, under `code` if that is given. */
export async function readSide<T>(
  path: string,
  read: (path: string) => T | Promise<T>,
  findings: Findings,
  code?: FaultCode,
): Promise<T | undefined> {
  try {
    if (isFile(path)) return await read(path);
    findings.add(code ?? 'missing-file', 'file', basename(path), 'no such file');
  } catch (thrown) {
    const { reason, place, code: cause } = toBoxwoodError(thrown);
    if (NOT_THE_FILES_FAULT.includes(cause)) throw thrown;
    const { message } = new BoxwoodError(cause, reason, { ...place, path: undefined });
    findings.add(code ?? 'broken-file', 'file', basename(path), message);
  }
  return undefined;
}
