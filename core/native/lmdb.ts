import { addonLoader } from './load.ts';

/** The C++ in `core/native/lmdb`. An error's `code` is the system's or LMDB's number for it. */
export interface LmdbFile {
  /** `bytes` holds keys and values in turn, and `sizes` the size of each. */
  write(bytes: Uint8Array, sizes: Uint32Array): void;
  close(): void;
}

const lmdbAddon = addonLoader<{ LmdbFile: new (folder: string) => LmdbFile }>('lmdb');

export function createLmdbFile(folder: string): LmdbFile {
  return new (lmdbAddon().LmdbFile)(folder);
}
