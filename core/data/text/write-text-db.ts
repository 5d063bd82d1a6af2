import { constants } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import type { Context } from '../../base/context.ts';
import { errnoError } from '../../base/errno.ts';
import { toBoxwoodError, type BoxwoodError } from '../../base/errors.ts';
import { release } from '../../base/release.ts';
import type { PyDict } from '../../formats/json/python-json.ts';
import { runJob } from '../../native/job.ts';
import { textAddon } from '../../native/text.ts';
import { saveSideFiles } from './side-files.ts';
import type { Spool } from './spool.ts';

const PROGRESS_INTERVAL_MS = 100;

export interface PackedTexts {
  /** As `appendEntry` packs them. */
  entries: Uint8Array;
  /** The LZ4 frames, one after the other. */
  records: Uint8Array;
}

/** Gathers texts in the order that the side files list them, then writes the records in key order. */
export class TextDbWriter {
  readonly #folder: string;
  readonly #spool: Spool;
  readonly #texts = new (textAddon().TextList)();

  constructor(folder: string, spool: Spool) {
    this.#folder = folder;
    this.#spool = spool;
  }

  get count(): number {
    return this.#texts.count();
  }

  /** A new array each time. */
  get lengths(): Uint32Array {
    return this.#texts.lengths();
  }

  has(id: string): boolean {
    return this.#texts.has(id);
  }

  /** Frees both buffers. Returns the texts that it left out because earlier ones have their ids. */
  add({ entries, records }: PackedTexts): { item: number; id: string }[] {
    const repeats = this.#texts.add(entries, this.#spool.spill(records) ?? records);
    [entries, records].forEach(release);
    return repeats;
  }

  async finish(meta: PyDict, context: Context): Promise<void> {
    const done = new Uint32Array(new ArrayBuffer(4));
    const report = (): void => context.progress({ stage: 'Writing', done: done[0], total: this.count, unit: 'texts' });
    report();
    const failure = new AbortController();
    const signal = AbortSignal.any([context.signal, failure.signal]);
    const records = runJob(signal, (cancel) =>
      this.#texts.writeLmdb(this.#folder, this.#spool.descriptor, done, cancel).catch((error: unknown) => {
        throw lmdbFailure(error, this.#folder);
      }),
    );
    const ended = records.catch(() => {}).then(() => true);
    try {
      await saveSideFiles(this.#folder, this.#texts, meta, context);
    } catch (error) {
      failure.abort(error);
    }
    // The job must end before anyone takes its folder or its spool away.
    while (!(await Promise.race([ended, setTimeout(PROGRESS_INTERVAL_MS, false, { ref: false })]))) report();
    await records;
    signal.throwIfAborted();
  }
}

/** LMDB reports system errors by number. */
function lmdbFailure(error: unknown, path: string): BoxwoodError {
  const errno = Number((error as { code?: string }).code);
  if (!(errno > 0)) return toBoxwoodError(error, { path });
  // LMDB calls a short write EIO, and a write comes up short when the disk fills.
  return errnoError(errno === constants.errno.EIO ? constants.errno.ENOSPC : errno, 'write', path);
}
