import { at } from '../../../base/errors.ts';
import { readHead } from '../../../formats/bytes/file-source.ts';
import { plainStart } from '../../../formats/bytes/gzip.ts';
import { withBytes } from '../../../formats/bytes/open.ts';
import type { PyValue } from '../../../formats/json/python-json.ts';
import { decodePickle, isPickle } from '../../../formats/python/pickle.ts';
import { toPyValue } from './rows.ts';

const MAX_UNZIPPED_BYTES = 256 << 20;

/** Undefined unless the file is a pickle, gzipped or not. */
export function readPickledFile(path: string): PyValue | undefined {
  return at({ path }, () => {
    const head = readHead(path, 4096);
    if (!isPickle(plainStart(head))) return undefined;
    return toPyValue(withBytes(path, MAX_UNZIPPED_BYTES, decodePickle));
  });
}
