// Frees the blocks' space as their records go into the DB, so that a join does not need the disk twice. The unfinished DB
// gets a second name among the blocks, and an emptied block says where in that file its records lie. So whatever ends
// the join, no record is lost.
import { linkSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { syncEntry } from '../../storage/staging.ts';
import { newJoinedName, type Block } from '../blocks/block-files.ts';
import { listingOf, writeListing, type Listing, type RecordBlock } from './record-blocks.ts';

const EMPTY_EVERY_BYTES = 64 << 20;

export class BlockEmptier {
  readonly #dataFile: string;
  readonly #everyBytes: number;
  readonly #name = newJoinedName();
  #waiting: { block: Block; listing: Listing; end: number }[] = [];
  #emptiedTo = 0;
  #isLinked: boolean | undefined;

  constructor(dataFile: string, everyBytes = EMPTY_EVERY_BYTES) {
    this.#dataFile = dataFile;
    this.#everyBytes = everyBytes;
  }

  /** `offsets` are where the DB's writer has put the block's records. A tiny record has none yet. */
  async add(block: Block, content: RecordBlock, offsets: (number | undefined)[], context: Context): Promise<void> {
    if (this.#isLinked === false || offsets.length === 0 || !offsets.every((offset) => offset !== undefined)) return;
    const listing = listingOf(content, offsets, this.#name);
    const end = Math.max(...listing.places.map(([offset, size]) => offset + size));
    this.#waiting.push({ block, listing, end });
    if (end - this.#emptiedTo < this.#everyBytes || !(this.#isLinked ??= this.#link(dirname(block.path)))) return;
    this.#emptiedTo = end;
    // The writer still holds its last bytes.
    const { size } = statSync(this.#dataFile);
    syncEntry(this.#dataFile);
    for (const one of this.#waiting) if (one.end <= size) await writeListing(one.block, one.listing, context);
    this.#waiting = this.#waiting.filter((one) => one.end > size);
  }

  /** Some file systems have no hard links. There the blocks stay whole. */
  #link(folder: string): boolean {
    try {
      linkSync(this.#dataFile, join(folder, this.#name));
    } catch {
      return false;
    }
    syncEntry(folder);
    return true;
  }
}
