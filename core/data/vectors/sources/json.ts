// JSON Lines and lists of objects are tables. Any other JSON is read whole, like a pickle of the same shape.
import { silentContext } from '../../../base/context.ts';
import { startsLikeJsonLines } from '../../../formats/json/json-lines.ts';
import { parsePythonJson } from '../../../formats/json/python-json.ts';
import { jsonLinesTable } from '../../../formats/tables/json-table.ts';
import { openTable } from '../../../formats/tables/open-table.ts';
import type { Table } from '../../../formats/tables/table.ts';
import { MAX_WHOLE_TEXT_BYTES, readTextHead, readWholeText } from '../../../formats/text/text-input.ts';
import { fieldsOf, LEAST_UNNAMED_DIM, rowsOfBatches, sourceOfFields, type FieldTable } from './fields.ts';
import { VECTOR_NAMES } from './named-arrays.ts';
import { sourceOfSaved } from './saved-values.ts';
import type { SourceOptions, VectorFormat, VectorSource } from './source.ts';
import { textStart } from './text.ts';

const NAMED_LIST = `"(${VECTOR_NAMES.join('|')})"\\s*:\\s*\\[`;
const LONG_LIST = `\\[\\s*-?\\d+\\.\\d[-+\\de]*(\\s*,\\s*[-+.\\de]+){${LEAST_UNNAMED_DIM - 1}}`;
const STARTS_WITH_LIST = '^\\s*(\\[|\\{\\s*"[^"]*"\\s*:)[\\s[]*\\[[^\\]"]*\\d\\.\\d';
const VECTOR_SIGNS = new RegExp(`${NAMED_LIST}[\\s[]*-?\\d|${LONG_LIST}|${STARTS_WITH_LIST}`, 'i');
const ONE_ROW = new RegExp(`^\\s*\\{[^{[]*${NAMED_LIST}\\s*-?\\d`, 'i');
const LIST_OF_OBJECTS = /^\s*(\{[^[]*)?\[\s*\{/;

export function isJson(text: string): boolean {
  return /^\s*[[{]/.test(text);
}

export const jsonFormat: VectorFormat = {
  matches(path: string, head: Buffer): boolean {
    const text = textStart(path, head);
    // COCO's polygons are long lists of numbers too.
    return isJson(text) && VECTOR_SIGNS.test(text) && !text.includes('"segmentation"');
  },

  async open(path: string, options: SourceOptions): Promise<VectorSource> {
    const { encoding, column } = options;
    const origin = { path, format: 'json' };
    const opening = { ...silentContext(), encoding };
    const head = await readTextHead(path, encoding);
    const isMainColumn = (name: string): boolean => (column ? name === column : VECTOR_NAMES.includes(name));
    let table: Table | undefined;
    if (startsLikeJsonLines(head) || ONE_ROW.test(head)) table = await jsonLinesTable(path, opening);
    else if (LIST_OF_OBJECTS.test(head)) ({ table } = await openTable(path, opening, { isMainColumn }));
    if (table) {
      const rows: FieldTable['rows'] = (wanted, { context, passedOver }) =>
        rowsOfBatches(table.batches({ ...context, encoding }, { wanted, passedOver }));
      return sourceOfFields({ ...origin, fields: fieldsOf(table.sample), count: table.rowCount, rows }, options);
    }
    return sourceOfSaved(
      origin,
      parsePythonJson(await readWholeText(path, MAX_WHOLE_TEXT_BYTES, { encoding })),
      options,
    );
  },
};
