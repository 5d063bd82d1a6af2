// TFRecords seen as a table, with a column for each feature of the first records.
import { silentContext, type Context } from '../../../base/context.ts';
import { toBoxwoodError, type ErrorData } from '../../../base/errors.ts';
import type { PyValue } from '../../../formats/json/python-json.ts';
import { asText, listName } from '../../../formats/tfrecord/examples.ts';
import type { Example } from '../../../formats/tfrecord/tf-example.ts';
import { featureNames, featureOf, readExamples } from '../../tfrecords/checked-examples.ts';
import type { FeatureSpec } from '../../tfrecords/schema.ts';
import { toPyValue } from '../../../formats/tables/cells.ts';
import { SAMPLE_ROWS, type RowBatch, type Table, type TableReading } from '../../../formats/tables/table.ts';

export async function recordTable(path: string, specs?: FeatureSpec[]): Promise<Table> {
  let first: Example[] = [];
  for await (const examples of readExamples([path], specs, {
    bad: { report: () => {} },
    signal: silentContext().signal,
  })) {
    first = examples.slice(0, SAMPLE_ROWS);
    if (first.length > 0) break;
  }
  const names = [...new Set(first.flatMap(featureNames))];

  async function* batches({ signal }: Context, reading?: TableReading): AsyncGenerator<RowBatch> {
    const columns = reading?.wanted ?? names;
    // A bad record is a row too, so that the build reports it in its turn and row numbers stay true.
    let rows: { row: number; cells: PyValue[] | ErrorData }[] = [];
    const report = (thrown: unknown): void => {
      const error = toBoxwoodError(thrown);
      rows.push({ row: error.place.row ?? 0, cells: error.toData() });
    };
    const take = (): RowBatch => {
      const taken = rows.sort((a, b) => a.row - b.row);
      rows = [];
      const places = { path, unit: 'row', numbers: Uint32Array.from(taken, ({ row }) => row) } as const;
      return { kind: 'cells', columns, cells: taken.map(({ cells }) => cells), places };
    };
    for await (const examples of readExamples([path], specs, { bad: { report }, signal })) {
      for (const example of examples)
        rows.push({ row: example.place.row, cells: columns.map((name) => cellOf(example, name)) });
      yield take();
    }
    if (rows.length > 0) yield take();
  }

  const sample = first.map((example) => new Map(names.map((name) => [name, cellOf(example, name)])));
  return { container: 'TFRecord', columns: names, hasHeader: true, sample, batches };
}

/** One value stands alone, and several are a list. A feature list of text has a word in each step, as in im2txt. */
function cellOf(example: Example, name: string): PyValue {
  const values = featureOf(example, name);
  if (!values?.length) return null;
  let cells: PyValue[];
  if (Array.isArray(values)) cells = values.map((bytes) => asText(bytes) ?? null);
  else if (values instanceof BigInt64Array) cells = Array.from(values, (value) => toPyValue(value));
  else cells = Array.from(values);
  if (Array.isArray(values) && name.endsWith(listName('')))
    return cells.filter((word) => !/^<\/?S>$/.test(String(word))).join(' ');
  return cells.length === 1 ? cells[0] : cells;
}
