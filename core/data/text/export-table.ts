// A text DB as a CSV file, for people to read in a spreadsheet.
import { appendFileSync, writeFileSync } from 'node:fs';
import { checkpoint, type Context } from '../../base/context.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { counted } from '../../base/wording.ts';
import { spreadsheetHeading, spreadsheetRows } from '../../formats/tables/csv-writer.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { TextDb } from './text-db.ts';

const ROWS_PER_WRITE = 2000;

export interface TableExport {
  path: string;
  count: number;
  bytes: number;
}

export async function exportTable(
  { text, out, force }: { text: string; out: string; force: boolean },
  context: Context,
): Promise<TableExport> {
  const db = new TextDb(text);
  let withoutText = 0;
  const rowAt = (index: number): (string | number)[] => {
    const id = db.listing.nameAt(index);
    const shown = db.textOf(db.read(id));
    if (shown === undefined) withoutText++;
    return [id, db.imagesAt(index).join(' '), db.lengths[index], shown ?? ''];
  };
  try {
    await writeOutput({ path: out, force, sources: [text] }, context, async (staged) => {
      writeFileSync(staged.path, spreadsheetHeading(['id', 'image', 'tokens', 'text']));
      for (const rows of batchesOf(db.lengths.keys(), ROWS_PER_WRITE)) {
        context.progress({ stage: 'Exporting', done: rows[0], total: db.count, unit: 'texts' });
        await checkpoint(context);
        appendFileSync(staged.path, spreadsheetRows(rows.map(rowAt)));
      }
    });
    if (withoutText > 0) {
      context.warn(
        `The text is left empty for ${counted(withoutText, 'record')}: only token ids are stored, and the vocabulary is not on this machine`,
      );
    }
    return { path: out, count: db.count, bytes: sizeOnDisk(out) };
  } finally {
    db.close();
  }
}
