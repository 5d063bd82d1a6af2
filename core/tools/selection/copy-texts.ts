// Copies some texts of some DBs: their side files, and their records as they are stored.
import { closing } from '../../base/closing.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { saveSideFiles } from '../../data/text/side-files.ts';
import type { TextDb } from '../../data/text/text-db.ts';
import type { PyDict } from '../../formats/json/python-json.ts';
import { keyAt, KeyTable, rowRange } from '../../formats/text/key-table.ts';
import { textAddon } from '../../native/text.ts';
import { compareBytes } from '../../storage/lmdb/lmdb-reader.ts';
import { writeSortedLmdb } from '../../storage/lmdb/lmdb-writer.ts';
import { imagesOfRows, type Database } from './collection.ts';
import { ROWS_PER_STEP, type ImageTable } from './row-images.ts';

/** The texts to copy are `rows`, by which the rest is indexed. Those below `ends[n]` are of the first n + 1 DBs. */
interface Chosen {
  rows: Uint32Array;
  ids: KeyTable;
  lengths: Uint32Array;
  uses: Uint32Array;
  table: ImageTable;
  ends: number[];
}

/** The DBs were opened together. */
export async function copyTexts(
  folder: string,
  parts: { db: TextDb; rows: Uint32Array | number[] }[],
  meta: PyDict,
  context: Context,
): Promise<void> {
  const each: Chosen[] = [];
  for (const { db, rows: given } of parts) {
    const rows = given instanceof Uint32Array ? given : Uint32Array.from(given);
    const { uses, table } = await imagesOfRows(db, context, rows);
    const { ids, lengths } = await db.readListing(context);
    each.push({ rows, ids, lengths, uses, table, ends: [ids.count] });
  }
  // Nothing is looked up from here on, and sorting needs the memory.
  for (const keys of [each[0].table.keys, ...each.map(({ ids }) => ids)]) keys.dropIndex();
  await closing(new KeyTable(), async (allIds) => {
    const chosen = each.length === 1 ? each[0] : await joined(each, allIds, context);
    const { rows, ids, lengths, uses, table } = chosen;
    context.progress({ stage: 'Copying', done: 0, total: rows.length, unit: 'texts' });
    const sorting = ids.order(context, rows);
    sorting.catch(() => {});
    const texts = new (textAddon().ChosenTexts)(ids.native, table.keys.native, rows, lengths, uses, table.lists);
    await saveSideFiles(folder, texts, meta, context);
    await copyRecords(
      folder,
      parts.map(({ db }) => db),
      chosen,
      await sorting,
      context,
    );
  });
}

async function joined(parts: Chosen[], ids: KeyTable, context: Context): Promise<Chosen> {
  const count = parts.reduce((sum, { rows }) => sum + rows.length, 0);
  const [lengths, uses, ends] = [new Uint32Array(count), new Uint32Array(count), [] as number[]];
  let next = 0;
  for (const part of parts) {
    await inSteps(part.rows.length, context, (from, to) => {
      ids.pushAll(part.ids.packRows(part.rows.subarray(from, to)));
      for (let place = from; place < to; place++, next++) {
        lengths[next] = part.lengths[part.rows[place]];
        uses[next] = part.uses[part.rows[place]];
      }
    });
    ends.push(next);
  }
  return { rows: rowRange(0, count), ids, lengths, uses, table: parts[0].table, ends };
}

/** In key order, so that each source is read from front to back. */
function copyRecords(
  folder: string,
  dbs: TextDb[],
  { ids, ends: dbEnds }: Chosen,
  order: Uint32Array,
  context: Context,
): Promise<void> {
  return writeSortedLmdb(folder, async (lmdb) => {
    const copyRange = (from: number, to: number): void => {
      // With the key before, to see a repeat.
      const first = Math.max(0, from - 1);
      const keys = ids.packRows(order.subarray(first, to));
      const { bytes, ends } = keys;
      for (let index = 0, before = 0, start = 0; index < ends.length; before = start, start = ends[index++]) {
        if (index > 0 && compareBytes(bytes, before, start, bytes, start, ends[index]) === 0) {
          throw new BoxwoodError('corrupt', 'it lists an id twice', { path: dbs[0].path });
        }
        if (first + index < from) continue;
        let owner = 0;
        while (order[first + index] >= dbEnds[owner]) owner++;
        if (dbs[owner].lmdb.copyNode(bytes, start, ends[index], lmdb)) continue;
        const id = keyAt(keys, index);
        lmdb.put(id, storedValue(dbs[owner], id));
      }
    };
    for (let done = 0; done < order.length;) {
      copyRange(done, (done = Math.min(order.length, done + ROWS_PER_STEP)));
      context.progress({ stage: 'Copying', done, total: order.length, unit: 'texts' });
      await lmdb.keepUp();
      await checkpoint(context);
    }
  });
}

export function storedValue(db: Database, key: string): Buffer {
  const value = db.lmdb.get(key);
  if (value) return value;
  const hint = 'Run "boxwood check" on this DB.';
  throw new BoxwoodError('unknown-key', 'it is listed, but has no record', { path: db.path, key }, { hint });
}
