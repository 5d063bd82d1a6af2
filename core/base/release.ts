/** Frees a large buffer without waiting for the garbage collector. A view of a part of one is left alone. */
export function release(bytes: Uint8Array): void {
  const { buffer, byteLength } = bytes;
  if (buffer instanceof ArrayBuffer && byteLength === buffer.byteLength && byteLength > Buffer.poolSize)
    buffer.transfer(0);
}
