// Keeps an attachment good through a change that leaves each of its ids with the same sample.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { fingerprintOf } from '../../storage/fingerprint.ts';
import { attachmentsAt } from './attachments.ts';
import { datasetBehind } from './back-links.ts';
import { isDataset } from './dataset-file.ts';
import { withDataset } from './dataset.ts';
import { fileStalenessOf } from './staleness.ts';

export async function keepingAttached<T>(path: string, context: Context, change: () => Promise<T>): Promise<T> {
  const folder = await datasetBehind(path, context);
  if (folder === undefined || !isDataset(folder)) return change();
  const fresh = await withDataset(folder, 'read', (dataset) =>
    attachmentsAt(dataset, path).filter((attachment) => !fileStalenessOf(dataset, attachment)),
  );
  const result = await change();
  try {
    for (const { number } of fresh) {
      const sql = 'UPDATE attachments SET fingerprint = ? WHERE number = ?';
      await withDataset(folder, 'write', ({ db }) => db.prepare(sql).run(fingerprintOf(path), number));
    }
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code === 'internal') throw error;
    context.warn(`Run "boxwood dataset attach" for ${path}, which has changed. ${error.message}`);
  }
  return result;
}
