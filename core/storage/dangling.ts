// A link whose target is gone, as on a purged scratch disk. Listings must report it, and not skip it.
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { BoxwoodError } from '../base/errors.ts';
import { isFolder } from '../base/files.ts';

export function isDangling(path: string): boolean {
  if (existsSync(path) || !isFolder(dirname(path))) return false;
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

export function refuseDangling(path: string): void {
  if (isDangling(path))
    throw new BoxwoodError('not-found', `it is a link to ${readlinkSync(path)}, which is gone`, { path });
}
