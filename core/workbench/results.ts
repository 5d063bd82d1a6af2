// The files that a page on another machine may download.
import { open } from 'node:fs/promises';
import { resolve } from 'node:path';
import { closing } from '../base/closing.ts';
import { BoxwoodError } from '../base/errors.ts';
import { isFile, isWithin, realPath, requireExisting } from '../base/files.ts';
import type { Workbench } from './workbench.ts';

export const RESULT_PART_BYTES = 1 << 20;

export interface ResultPart {
  bytes: Uint8Array;
  isLast: boolean;
  /** The same for all parts, unless the file has changed. */
  stamp: string;
}

/** A file that is a catalog item or a job's output, or lies in one. Links do not lead out of them. */
export async function requireResult(workbench: Workbench, given: string): Promise<string> {
  const specs = await workbench.operations();
  const outputs = workbench.jobs.list().flatMap(({ operation, input, status }) => {
    const fields = status === 'done' ? (specs.find(({ name }) => name === operation)?.fields ?? []) : [];
    return fields.flatMap(({ name, role }) =>
      role === 'output' && typeof input[name] === 'string' ? input[name] : [],
    );
  });
  const path = resolve(given);
  const holders = [...workbench.catalog.items().map((item) => item.path), ...outputs];
  if (!holders.some((holder) => isWithin(resolve(holder), path) && isWithin(realPath(holder), realPath(path))))
    throw new BoxwoodError('permission-denied', 'only results and what is in the catalog can be downloaded', { path });
  requireExisting(path);
  if (isFile(path)) return path;
  throw new BoxwoodError('usage', 'a folder cannot be downloaded', { path }, { hint: 'Export it as a package first.' });
}

export async function readResultPart(path: string, offset: number): Promise<ResultPart> {
  return closing(await open(path), async (file) => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(RESULT_PART_BYTES), 0, RESULT_PART_BYTES, offset);
    const { ino, size, mtimeMs } = await file.stat();
    const isLast = offset + bytesRead >= size;
    if (!isLast && bytesRead < RESULT_PART_BYTES) throw new BoxwoodError('io-error', 'a read was cut short', { path });
    return { bytes: buffer.subarray(0, bytesRead), isLast, stamp: `${ino} ${size} ${mtimeMs}` };
  });
}
