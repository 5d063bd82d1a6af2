// Hits as a table with one row for each: CSV, JSON Lines or Parquet.
import { appendFileSync, writeFileSync } from 'node:fs';
import { extname } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import type { NamedQuery, SearchHit } from '../../data/indexes/search.ts';
import { spreadsheetHeading, spreadsheetRows } from '../../formats/tables/csv-writer.ts';
import { appendJsonLines } from '../../storage/json-lines.ts';
import type { ColumnType } from '../exporting/column-types.ts';
import { parquetFile } from '../exporting/parquet-file.ts';

interface Row {
  query: NamedQuery;
  rank: number;
  hit: SearchHit;
}

type Column = [name: string, type: ColumnType, cellOf: (row: Row) => unknown];

const COLUMNS: Column[] = [
  ['query', 'string', ({ query }) => query.id],
  ['query_text', 'string', ({ query }) => query.text],
  ['query_photo', 'string', ({ query }) => query.photo],
  ['rank', 'int64', ({ rank }) => rank],
  ['id', 'string', ({ hit }) => hit.id],
  ['score', 'float64', ({ hit }) => hit.score],
  ['text', 'string', ({ hit }) => hit.text],
  ['photo', 'string', ({ hit }) => hit.photo],
  ['image', 'string', ({ hit }) => hit.image],
  ['region', 'int64', ({ hit }) => hit.region],
  ['box', { list: 'float64' }, ({ hit }) => hit.box],
  ['sample', 'string', ({ hit }) => hit.sample],
  ['texts', { list: 'string' }, ({ hit }) => hit.texts],
  ['metadata', 'json', ({ hit }) => hit.metadata],
];
const VECTOR: Column = ['vector', { list: 'float64' }, ({ hit }) => hit.vector?.data];

export interface HitFile {
  add(queries: NamedQuery[], hits: SearchHit[][]): Promise<void>;
  finish(): Promise<void>;
}

/** A cell is null where a hit has no such thing. */
interface Writer {
  add(rows: unknown[][]): unknown;
  finish?(): Promise<void>;
}

const WRITERS: Record<string, ((path: string, columns: Column[]) => Writer | Promise<Writer>) | undefined> = {
  '.csv'(path, columns) {
    writeFileSync(path, spreadsheetHeading(columns.map(([name]) => name)));
    const flat = (cell: unknown): string | number =>
      typeof cell === 'object' ? (cell === null ? '' : JSON.stringify(cell)) : (cell as string | number);
    return { add: (rows) => appendFileSync(path, spreadsheetRows(rows.map((row) => row.map(flat)))) };
  },
  '.jsonl'(path, columns) {
    writeFileSync(path, '');
    const named = (row: unknown[]): unknown => Object.fromEntries(columns.map(([name], place) => [name, row[place]]));
    return { add: (rows) => appendJsonLines(path, rows.map(named)) };
  },
  async '.parquet'(path, columns) {
    const file = await parquetFile(path, new Map(columns.map(([name, type]) => [name, type])));
    const typed = (cell: unknown, type: ColumnType): unknown =>
      cell === null ? null : type === 'int64' ? BigInt(cell as number) : type === 'json' ? JSON.stringify(cell) : cell;
    return {
      add: (rows) =>
        file.add({ payload: columns.map(([, type], place) => rows.map((row) => typed(row[place], type))) }),
      finish: () => file.finish(),
    };
  },
};

/** The ending of `out` chooses the format. The result opens the file at a staged path. */
export function hitFormat(out: string, hasVectors: boolean): (path: string) => Promise<HitFile> {
  const open = WRITERS[extname(out).toLowerCase()];
  if (!open) throw new BoxwoodError('usage', '--out must end in .csv, .jsonl or .parquet', { path: out });
  const columns = hasVectors ? [...COLUMNS, VECTOR] : COLUMNS;
  return async (path) => {
    const writer = await open(path, columns);
    return {
      async add(queries, lists) {
        const rows = lists.flatMap((hits, place) =>
          hits.map((hit, rank) => ({ query: queries[place], rank: rank + 1, hit })),
        );
        if (rows.length > 0) await writer.add(rows.map((row) => columns.map(([, , cellOf]) => cellOf(row) ?? null)));
      },
      finish: async () => writer.finish?.(),
    };
  };
}
