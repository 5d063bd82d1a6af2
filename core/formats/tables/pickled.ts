import { at } from '../../base/errors.ts';
import { isNpy } from '../arrays/npy.ts';
import { readHead } from '../bytes/file-source.ts';
import { plainStart } from '../bytes/gzip.ts';
import { withBytes } from '../bytes/open.ts';
import type { PyValue } from '../json/python-json.ts';
import { decodeObjectNpy, decodePickle, isPickle } from '../python/pickle.ts';
import { toPyValue } from './cells.ts';

const MAX_UNZIPPED_BYTES = 256 << 20;

/** A pickle, or an npy of objects, which holds one. `start` is not gzipped. */
export function startsPickled(start: Buffer): boolean {
  return isPickle(start) || (isNpy(start) && start.subarray(0, 128).includes("'|O'"));
}

/** Undefined for any other file. */
export function readPickledFile(path: string, keepsBytes = false): PyValue | undefined {
  return at({ path }, () => {
    const start = plainStart(readHead(path, 4096));
    if (!startsPickled(start)) return undefined;
    const value = withBytes(path, MAX_UNZIPPED_BYTES, (source) =>
      isNpy(start) ? decodeObjectNpy(source.read(0, source.size)) : decodePickle(source),
    );
    return toPyValue(value, keepsBytes);
  });
}
