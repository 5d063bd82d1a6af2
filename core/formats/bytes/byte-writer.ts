/** A buffer that grows. Call `reserve`, then write into `bytes` at `length` and move it on. */
export class ByteWriter {
  bytes: Buffer;
  length = 0;

  constructor(capacity = 1 << 16) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
  }

  reserve(extra: number): Buffer {
    if (this.length + extra > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (this.length + extra));
      this.bytes.copy(larger, 0, 0, this.length);
      this.bytes = larger;
    }
    return this.bytes;
  }

  append(part: Uint8Array): void {
    this.reserve(part.length).set(part, this.length);
    this.length += part.length;
  }

  /** As UTF-8. */
  appendText(text: string): void {
    this.length += this.reserve(3 * text.length).write(text, this.length);
  }

  /** A copy of what was written. The writer is then empty again. */
  take(): Uint8Array {
    const written = new Uint8Array(this.bytes.subarray(0, this.length));
    this.length = 0;
    return written;
  }
}
