import { rmSync } from 'node:fs';
import { open as openFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { join } from 'node:path';
import { getSystemErrorName } from 'node:util';
import type { RootDatabase } from 'lmdb';
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { asBuffer } from '../formats/byte-source.ts';
import { ensureLmdbAddon } from '../setup/addons.js';
import { LMDB_DATA_FILE, LMDB_LOCK_FILE } from './lmdb-reader.ts';

/** Our build of LMDB would take longer keys, which Python cannot read. */
export const MAX_KEY_BYTES = 511;
/** LMDB holds a transaction's pages in memory until it commits. */
const TRANSACTION_BYTES = 8 << 20;

/** Address space only, not disk. It cannot grow during a build, so it is the limit on a database's size. */
const LARGEST_MAP_BYTES = 2 ** 42;

export function checkKey(key: string): void {
  const bytes = Buffer.byteLength(key);
  if (bytes === 0) throw new BoxwoodError('bad-key', 'the key is empty');
  if (bytes > MAX_KEY_BYTES) {
    throw new BoxwoodError('bad-key', `the key has ${bytes} bytes, and LMDB allows ${MAX_KEY_BYTES}`, { key });
  }
}

export interface LmdbWriter {
  /** Copies the value. Keys in ascending byte order pack best and fastest. */
  put(key: string | Buffer, value: Uint8Array): void;
}

/** Fills a new LMDB in `folder`, which should be a staged output: its `commit` is what makes the data durable. */
export async function writeLmdb<T>(folder: string, fill: (writer: LmdbWriter) => T | Promise<T>): Promise<T> {
  // Opened at the first commit, so that loading the library overlaps with the work of other threads.
  let database: RootDatabase<Buffer, Buffer> | undefined;
  const dataFile = await openFile(join(folder, LMDB_DATA_FILE), 'wx');
  const waitingRoom = Buffer.allocUnsafeSlow(TRANSACTION_BYTES);
  let pending: [Buffer, Buffer][] = [];
  let pendingBytes = 0;
  let greatestKey: Buffer = Buffer.alloc(0);
  let flushing: Promise<void> | undefined;
  let flushError: unknown;

  const commit = (): void => {
    const opened = (database ??= createDatabase(folder));
    try {
      opened.transactionSync(() => {
        for (const [key, value] of pending) {
          const append = key.compare(greatestKey) > 0;
          if (append) greatestKey = key;
          opened.putSync(key, value, { append });
        }
      });
    } catch (error) {
      throw lmdbFailure(error, folder);
    }
    [pending, pendingBytes] = [[], 0];
    // The disk catches up while we work, so that the final sync has little left to do.
    flushing ??= dataFile.datasync().then(
      () => void (flushing = undefined),
      (error: unknown) => void (flushError = error),
    );
  };

  try {
    const result = await fill({
      put(key: string | Buffer, value: Uint8Array): void {
        if (typeof key === 'string') checkKey(key);
        const fits = pendingBytes + value.length <= TRANSACTION_BYTES;
        if (fits) waitingRoom.set(value, pendingBytes);
        const held = fits ? waitingRoom.subarray(pendingBytes, pendingBytes + value.length) : asBuffer(value);
        pending.push([Buffer.from(key), held]);
        pendingBytes += key.length + value.length;
        if (!fits) commit();
      },
    });
    commit();
    await flushing;
    if (flushError) throw toBoxwoodError(flushError, { path: folder });
    return result;
  } finally {
    await dataFile.close();
    await database?.close();
    rmSync(join(folder, LMDB_LOCK_FILE), { force: true });
  }
}

function createDatabase(folder: string): RootDatabase<Buffer, Buffer> {
  process.env.LMDB_PREBUILD = ensureLmdbAddon();
  const lmdb = createRequire(import.meta.url)('lmdb') as typeof import('lmdb');
  // The stock binary calls itself 0.9.90.
  if ((lmdb as unknown as { version: { patch: number } }).version.patch >= 90) {
    throw new BoxwoodError(
      'setup-failed',
      'The stock lmdb binary was loaded first; Python could not read what it writes',
    );
  }
  for (let mapSize = LARGEST_MAP_BYTES; ; mapSize /= 2) {
    try {
      // Without noSubdir: false, a name with a dot would become a file.
      return lmdb.open({
        path: folder,
        noSubdir: false,
        noSync: true,
        encoding: 'binary',
        keyEncoding: 'binary',
        mapSize,
      });
    } catch (error) {
      // Some clusters limit a job's address space.
      if ((error as { code?: number }).code !== constants.errno.ENOMEM || mapSize <= 2 ** 30)
        throw lmdbFailure(error, folder);
    }
  }
}

/** LMDB reports system errors by number. */
export function lmdbFailure(error: unknown, path: string): BoxwoodError {
  const { code, message } = error as { code?: unknown; message: string };
  if (typeof code !== 'number' || code <= 0) return toBoxwoodError(error, { path });
  // LMDB calls a short write EIO, and a write comes up short when the disk fills.
  const name = getSystemErrorName(-code).replace('EIO', 'ENOSPC');
  return toBoxwoodError(Object.assign(new Error(message), { code: name, syscall: 'write' }), { path });
}
