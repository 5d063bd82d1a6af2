/** Runs a native job (see job.h), which watches the byte it is given and stops when `signal` sets it. */
export async function runJob(signal: AbortSignal, start: (cancel: Uint8Array) => Promise<void>): Promise<void> {
  signal.throwIfAborted();
  const cancel = new Uint8Array(new ArrayBuffer(1));
  const onAbort = (): void => void cancel.fill(1);
  signal.addEventListener('abort', onAbort);
  try {
    await start(cancel);
  } finally {
    signal.removeEventListener('abort', onAbort);
    // However a cancelled job ended, its results are incomplete.
    signal.throwIfAborted();
  }
}
