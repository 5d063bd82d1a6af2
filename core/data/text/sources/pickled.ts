import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { readHead, withFile } from '../../../formats/bytes/file-source.ts';
import { isGzip, plainStart } from '../../../formats/bytes/gzip.ts';
import type { PyValue } from '../../../formats/json/python-json.ts';
import { decodePickle, isPickle } from '../../../formats/python/pickle.ts';
import { gzipFailure } from '../../../formats/text/text-input.ts';
import { toPyValue } from './rows.ts';

const MAX_UNZIPPED_BYTES = 256 << 20;

/** Undefined unless the file is a pickle, gzipped or not. */
export function readPickledFile(path: string): PyValue | undefined {
  return at({ path }, () => {
    const head = readHead(path, 4096);
    if (!isPickle(plainStart(head))) return undefined;
    return toPyValue(isGzip(head) ? decodePickle(unzipped(path)) : withFile(path, decodePickle));
  });
}

function unzipped(path: string): Buffer {
  try {
    return gunzipSync(readFileSync(path), { maxOutputLength: MAX_UNZIPPED_BYTES });
  } catch (error) {
    if (!(error instanceof RangeError)) throw gzipFailure(error) ?? error;
    const reason = `unzipped, it is larger than ${MAX_UNZIPPED_BYTES >> 20} MiB`;
    throw new BoxwoodError('limit-exceeded', reason, {}, { hint: 'Unzip it first.' });
  }
}
