/** Frees a large buffer now, where `bytes` is all of it, instead of at the next collection. */
export function release(bytes: Uint8Array): void {
  const { buffer, byteLength } = bytes;
  if (buffer instanceof ArrayBuffer && byteLength === buffer.byteLength && byteLength > Buffer.poolSize)
    buffer.transfer(0);
}
