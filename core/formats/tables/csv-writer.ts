// CSV for people to open in a spreadsheet.
import { stringify, type Options } from 'csv-stringify/sync';

/** Quotes alone do not stop a spreadsheet from running a formula. A leading apostrophe does. */
const SAFE: Options = {
  record_delimiter: 'windows',
  escape_formulas: true,
  cast: {
    // A spreadsheet may trim a cell as it imports it.
    string: (text) => text.replace(/^(?=\s+[=+\-@\uff1d\uff0b\uff0d\uff20])/, "'"),
    number: (value) => ({ value: String(value), escape_formulas: false }),
    bigint: (value) => ({ value: String(value), escape_formulas: false }),
  },
};

/** Without the byte order mark, Excel does not read the file as UTF-8. */
export function spreadsheetHeading(names: string[]): string {
  return stringify([names], { ...SAFE, bom: true });
}

export function spreadsheetRows(rows: (string | number | bigint)[][]): string {
  return stringify(rows, { ...SAFE, quoted_string: true });
}
