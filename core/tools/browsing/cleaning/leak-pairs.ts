// Leaked samples, each with the test set's sample that it matches.
import type { Context } from '../../../base/context.ts';
import { isDataset } from '../../../data/datasets/dataset-file.ts';
import { LEAKS_NOTE } from '../../../data/datasets/leaks.ts';
import type { Page, PageRange } from '../page.ts';
import { withSieve } from './sieve.ts';

export interface LeakPair {
  id: string;
  other: string;
  /** The dataset that has `other`. It is not known where vectors found the leak, or if that dataset has gone. */
  otherIn?: string;
}

export function leakPage(path: string, { offset, limit }: PageRange, context: Context): Promise<Page<LeakPair>> {
  return withSieve(path, context, async (sieve) => {
    const { dataset } = sieve;
    const against = dataset.note<string>(LEAKS_NOTE);
    const testSet = against !== undefined && isDataset(against) ? against : undefined;
    // SQLite takes `other` from the row of the least finder, as the field `leak` does.
    const sql = `SELECT (SELECT id FROM short_fields WHERE _row = sample), other, min(finder) FROM leaks
      GROUP BY sample ORDER BY sample LIMIT ? OFFSET ?`;
    const items = dataset
      .rows<[string, string, string]>(sql, limit, offset)
      .map(([id, other, finder]) => ({ id, other, otherIn: finder === 'dataset scan' ? testSet : undefined }));
    const count = (): number => dataset.value<number>('SELECT count(DISTINCT sample) FROM leaks') ?? 0;
    return { total: await sieve.remember('leaks', count), items };
  });
}
