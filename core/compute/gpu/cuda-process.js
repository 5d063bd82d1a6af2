// Hosts the CUDA addon. It has a process to itself because its libfaiss is not the CPU backend's version, and because
// FAISS aborts on most CUDA errors. It is JavaScript because it runs from its source, outside the engine's bundle.
import { createRequire } from 'node:module';

const addon = createRequire(import.meta.url)(process.argv[2]);

process.on('message', (/** @type {{ name: string, args: unknown[] }} */ { name, args }) => {
  try {
    process.send?.({ value: addon[name](...args) });
  } catch (error) {
    process.send?.({ error: /** @type {Error} */ (error).message });
  }
});
