// Short-lived buffers. V8 answers every 64 MB of new ones with a full collection, which costs an image build a fifth of
// its time, so a hot loop can have them cut from one block that it reuses.

const BLOCK_BYTES = 16 << 20;
const ALIGNMENT = 64;

let block: Buffer | undefined;
/** Undefined outside `withScratch`. */
let used: number | undefined;

/** A buffer with unspecified content. Inside `withScratch`, it is valid only until that call returns. */
export function allocate(size: number): Buffer {
  if (used === undefined || used + size > BLOCK_BYTES) return Buffer.allocUnsafe(size);
  block ??= Buffer.allocUnsafeSlow(BLOCK_BYTES);
  const start = used;
  used += Math.ceil(size / ALIGNMENT) * ALIGNMENT;
  return block.subarray(start, start + size);
}

/** Frees a large buffer now, where `bytes` is all of it, instead of at the next collection. */
export function release(bytes: Uint8Array): void {
  const { buffer, byteLength } = bytes;
  if (buffer instanceof ArrayBuffer && byteLength === buffer.byteLength && byteLength > Buffer.poolSize)
    buffer.transfer(0);
}

/** `work` must copy whatever it keeps of what it reads from files or inflates. */
export function withScratch<T>(work: () => T): T {
  const before = used;
  used ??= 0;
  try {
    return work();
  } finally {
    used = before;
  }
}
