import { createRequire } from 'node:module';
import { ensureLmdbAddon } from '../setup/addons.js';

/** The C++ in `core/native/lmdb`. An error's `code` is the system's or LMDB's number for it. */
export interface LmdbFile {
  /** `bytes` holds keys and values in turn, and `sizes` the size of each. */
  write(bytes: Uint8Array, sizes: Uint32Array): void;
  close(): void;
}

export function createLmdbFile(folder: string): LmdbFile {
  const addon = createRequire(import.meta.url)(ensureLmdbAddon()) as { LmdbFile: new (folder: string) => LmdbFile };
  return new addon.LmdbFile(folder);
}
