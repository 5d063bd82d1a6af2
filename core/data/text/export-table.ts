// A text DB as a CSV file, for people to read in a spreadsheet.
import { appendFileSync, writeFileSync } from 'node:fs';
import { stringify, type Options } from 'csv-stringify/sync';
import { checkpoint, type Context } from '../../base/context.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { counted } from '../../base/wording.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { TextDb } from './text-db.ts';

const ROWS_PER_WRITE = 2000;
/** Without the byte order mark, Excel does not read the file as UTF-8. */
const HEADING = stringify([['id', 'image', 'tokens', 'text']], { bom: true, record_delimiter: 'windows' });
/** Quotes alone do not stop a spreadsheet from running a formula. A leading apostrophe does. */
const ROWS: Options = {
  quoted_string: true,
  record_delimiter: 'windows',
  escape_formulas: true,
  // A spreadsheet may trim a cell as it imports it.
  cast: { string: (text) => text.replace(/^(?=\s+[=+\-@\uff1d\uff0b\uff0d\uff20])/, "'") },
};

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
      writeFileSync(staged.path, HEADING);
      for (const rows of batchesOf(db.lengths.keys(), ROWS_PER_WRITE)) {
        context.progress({ stage: 'Exporting', done: rows[0], total: db.count, unit: 'texts' });
        await checkpoint(context);
        appendFileSync(staged.path, stringify(rows.map(rowAt), ROWS));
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
