// Lists of objects as tables: in a JSON document, in JSON Lines or in memory.
import type { Context } from '../../base/context.ts';
import { readJsonLineBatches } from '../json/json-lines.ts';
import { readJsonBatches, type JsonBatch, type JsonOutline } from '../json/json-outline.ts';
import type { PyDict, PyValue } from '../json/python-json.ts';
import { nameKey } from './column-names.ts';
import { cellsOrError, numberedBatches, requireObject, SAMPLE_ROWS, sampleOf } from './table.ts';
import type { RowBatch, Table, TableHints, TableReading } from './table.ts';

export function jsonLinesTable(path: string, context: Context): Promise<Table> {
  return objectTable('JSON Lines', context, (own, reading) => readJsonLineBatches(path, { ...own, ...reading }));
}

/** The document's list of objects. Of several, the longest among those with the main column. */
export async function listTable(
  { lists }: JsonOutline,
  context: Context,
  hints: TableHints,
): Promise<Table | undefined> {
  const all = [...lists.values()].filter(({ first }) => first instanceof Map).sort((a, b) => b.count - a.count);
  const list =
    all.find(({ first }) => (first as PyDict).keys().some((name) => hints.isMainColumn?.(name))) ?? all.at(0);
  if (list?.items) return memoryTable(list.path, list.items);
  return list && { ...(await objectTable('JSON', context, () => readJsonBatches(list))), rowCount: list.count };
}

async function objectTable(
  container: 'JSON' | 'JSON Lines',
  opening: Context,
  read: (context: Context, reading?: TableReading) => AsyncIterable<JsonBatch>,
): Promise<Table> {
  async function* batches(context: Context, reading?: TableReading): AsyncGenerator<RowBatch> {
    for await (const batch of read(context, reading))
      yield { kind: 'objects', batch, isLineWise: container !== 'JSON' };
  }
  const sample = await sampleOf(batches({ ...opening, warn() {} }));
  // The first spelling of each name.
  const spellings = Map.groupBy(namesIn(sample), (name) => nameKey(name) || name);
  return { container, columns: Array.from(spellings.values(), ([first]) => first), hasHeader: true, sample, batches };
}

export function memoryTable(path: string, items: PyValue[]): Table {
  // MMF's imdb files start with an item about the dataset.
  const [namedInFirst, namedInSecond] = items
    .slice(0, 2)
    .map((item) => item instanceof Map && item.has('dataset_name'));
  const start = Number(namedInFirst && namedInSecond === false);
  const rows = items.slice(start).filter((item) => item instanceof Map);
  const columns = namesIn(rows);
  function* batches(_context: Context, reading?: TableReading): Generator<RowBatch> {
    if (start > 0) reading?.passedOver?.add('header', { path, row: 0 });
    const wanted = reading?.wanted ?? columns;
    const cellsOf = (row: PyDict): (PyValue | undefined)[] => wanted.map((name) => row.get(name));
    yield* numberedBatches({ path, columns: wanted, start, end: items.length }, (index) =>
      cellsOrError(() => cellsOf(requireObject(items[index]))),
    );
  }
  const sample = rows.slice(0, SAMPLE_ROWS);
  return { container: 'JSON', columns, hasHeader: true, sample, rowCount: items.length - start, batches };
}

function namesIn(rows: PyDict[]): string[] {
  return [...new Set(rows.values().flatMap((row) => row.keys()))];
}
