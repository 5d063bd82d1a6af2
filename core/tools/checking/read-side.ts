import { basename } from 'node:path';
import { toBoxwoodError } from '../../base/errors.ts';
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
    const { message, code: cause } = toBoxwoodError(thrown, { path });
    if (cause === 'permission-denied' || cause === 'io-error') throw thrown;
    findings.add(code ?? 'broken-file', 'file', basename(path), message.slice(path.length + 2));
  }
  return undefined;
}
