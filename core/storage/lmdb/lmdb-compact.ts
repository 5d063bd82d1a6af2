import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { at } from '../../base/errors.ts';
import { LmdbReader } from './lmdb-reader.ts';
import { writeSortedLmdb } from './lmdb-writer.ts';

const ENTRIES_PER_CHECKPOINT = 64;

/** Copies an LMDB in key order, which fills every page and leaves none free. It reads every entry, so damage shows. */
export function compactLmdb(source: string, targetFolder: string, context: Context): Promise<void> {
  return closing(new LmdbReader(source), (reader) =>
    writeSortedLmdb(targetFolder, async (writer) => {
      let done = 0;
      for (const entry of reader.entries()) {
        at({ path: source }, () => writer.put(entry.key, entry.value()));
        if (++done % ENTRIES_PER_CHECKPOINT > 0) continue;
        context.progress({ stage: 'Compacting', done, total: reader.entryCount, unit: 'records' });
        await writer.keepUp();
        await checkpoint(context);
      }
    }),
  );
}
