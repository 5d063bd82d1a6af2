import { checkpoint, type Context } from '../base/context.ts';
import type { PyDict } from '../formats/python-json.ts';
import { writeLmdb } from '../storage/lmdb-writer.ts';
import { keyOrder } from './key-order.ts';
import { SideFileWriter } from './side-files.ts';
import type { Spool } from './spool.ts';

const RECORDS_PER_CHECKPOINT = 8192;

/** A column for each fact about some texts. */
export interface EncodedTexts {
  ids: string[];
  lengths: number[];
  images: (string | string[])[];
  /** The LZ4 frames, one after the other. */
  records: Uint8Array;
  ends: number[];
}

/** Gathers texts in the order that the side files list them, then writes the records in key order. */
export class TextDbWriter {
  readonly lengths: number[] = [];
  readonly #folder: string;
  readonly #sideFiles: SideFileWriter;
  readonly #spool: Spool;
  readonly #seen = new Set<string>();
  /** For each text: its part of the spool, and its start and end there. */
  readonly #places: number[] = [];

  constructor(folder: string, spool: Spool) {
    this.#folder = folder;
    this.#sideFiles = new SideFileWriter(folder);
    this.#spool = spool;
  }

  /** Returns the ids that it left out because earlier texts have them. */
  add({ ids, lengths, images, records, ends }: EncodedTexts): string[] {
    const part = this.#spool.add(records);
    return ids.filter((id, index) => {
      if (this.#seen.add(id).size === this.lengths.length) return true;
      this.lengths.push(lengths[index]);
      this.#sideFiles.add(id, lengths[index], images[index]);
      this.#places.push(part, index > 0 ? ends[index - 1] : 0, ends[index]);
      return false;
    });
  }

  async finish(meta: PyDict, context: Context): Promise<void> {
    const [ids, places] = [[...this.#seen], this.#places];
    const order = keyOrder(ids);
    await writeLmdb(this.#folder, async (lmdb) => {
      for (let done = 0; done < order.length; done += RECORDS_PER_CHECKPOINT) {
        context.progress({ stage: 'Writing', done, total: order.length, unit: 'texts' });
        await checkpoint(context);
        for (const index of order.subarray(done, done + RECORDS_PER_CHECKPOINT)) {
          lmdb.put(ids[index], this.#spool.read(places[3 * index], places[3 * index + 1], places[3 * index + 2]));
        }
      }
    });
    this.#sideFiles.finish(meta);
  }
}
