import { basename } from 'node:path';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import type { FaultCode, Findings } from './problems.ts';

/** Reads a side file. One that is missing or broken is a finding, under `code` if that is given. */
export function readSide<T>(
  path: string,
  read: (path: string) => T,
  findings: Findings,
  code?: FaultCode,
): T | undefined {
  try {
    if (isFile(path)) return read(path);
    findings.add(code ?? 'missing-file', 'file', basename(path), 'no such file');
  } catch (thrown) {
    const { reason, place, code: cause } = toBoxwoodError(thrown);
    if (cause === 'permission-denied' || cause === 'io-error' || cause === 'out-of-memory') throw thrown;
    const { message } = new BoxwoodError(cause, reason, { ...place, path: undefined });
    findings.add(code ?? 'broken-file', 'file', basename(path), message);
  }
  return undefined;
}
