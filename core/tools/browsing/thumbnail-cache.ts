// Small files on disk within a budget. Whatever fails here only means that a thumbnail is made again.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolders } from '../../base/files.ts';

const BUDGET_BYTES = 1 << 30;
/** Each keeps to its share of the budget, so that making room lists only a few hundred files. */
const SHELVES = 256;

export class ThumbnailCache {
  readonly #folder: string;
  readonly #shelfBytes: number;
  /** The bytes on each shelf that was written to. */
  readonly #used = new Map<string, number>();

  constructor(folder: string, budgetBytes = BUDGET_BYTES) {
    this.#folder = folder;
    this.#shelfBytes = budgetBytes / SHELVES;
  }

  get(key: string): Buffer | undefined {
    const { file } = this.#placeOf(key);
    try {
      const bytes = readFileSync(file);
      utimesSync(file, new Date(), new Date());
      return bytes;
    } catch {
      return undefined;
    }
  }

  set(key: string, bytes: Uint8Array): void {
    const { shelf, file } = this.#placeOf(key);
    try {
      makeFolders(shelf);
      writeFileSync(`${file}.${process.pid}`, bytes);
      renameSync(`${file}.${process.pid}`, file);
      const used = (this.#used.get(shelf) ?? Infinity) + bytes.length;
      this.#used.set(shelf, used > this.#shelfBytes ? this.#makeRoom(shelf) : used);
    } catch {
      this.#used.delete(shelf);
    }
  }

  #placeOf(key: string): { shelf: string; file: string } {
    const hash = createHash('sha256').update(key).digest('hex');
    const shelf = join(this.#folder, hash.slice(0, 2));
    return { shelf, file: join(shelf, hash.slice(2, 34)) };
  }

  /** Keeps the most recently used, in seven eighths of the shelf. Returns their bytes. */
  #makeRoom(shelf: string): number {
    const files = readdirSync(shelf).map((name) => ({ path: join(shelf, name), stats: statSync(join(shelf, name)) }));
    let kept = 0;
    for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      if (kept + stats.size <= this.#shelfBytes * 0.875) kept += stats.size;
      else rmSync(path, { force: true });
    }
    return kept;
  }
}
