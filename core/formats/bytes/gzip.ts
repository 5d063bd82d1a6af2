import { constants, gunzipSync } from 'node:zlib';

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** A file's first bytes, inflated if they are gzip. Where that fails they stay as they are, for a reader to explain. */
export function plainStart(head: Buffer): Buffer {
  try {
    return isGzip(head) ? gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }) : head;
  } catch {
    return head;
  }
}
