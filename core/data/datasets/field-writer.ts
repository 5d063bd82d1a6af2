// Writes the fields of new samples, adding a column when a source first shows one.
import { BoxwoodError } from '../../base/errors.ts';
import type { Database } from '../../storage/sqlite.ts';
import { encodeValue, typeOfValue, widerType, type Cell, type FieldType } from './field-values.ts';
import { addField, freeName, type Field } from './fields.ts';
import { RowBuffer } from './row-buffer.ts';
import type { FieldValue, NewSample } from './sample.ts';
import { BUILT_IN_COLUMNS, quoteName, type FieldTable } from './schema.ts';

/** A field whose first text is longer goes to `long_fields`. */
const LONGEST_SHORT_TEXT = 32;

interface Column extends Field {
  /** Its place in its table's row. */
  index: number;
}

export class FieldWriter {
  readonly #db: Database;
  /** By the source's name. */
  readonly #columns = new Map<string, Column>();
  readonly #cells: Record<FieldTable, Cell[]> = { short_fields: BUILT_IN_COLUMNS.map(() => null), long_fields: [null] };
  readonly #rows: Record<FieldTable, RowBuffer>;

  constructor(db: Database) {
    this.#db = db;
    this.#rows = { short_fields: this.#buffer('short_fields'), long_fields: this.#buffer('long_fields') };
  }

  write(row: number, { id, photos, texts, boxes, fields }: NewSample): void {
    const { short_fields: short, long_fields: long } = this.#cells;
    short.fill(null);
    long.fill(null);
    short[0] = long[0] = row;
    short[1] = id;
    short[2] = photos.length;
    short[3] = texts.length;
    short[4] = boxes?.length ?? 0;
    for (const [name, value] of fields) {
      const column = this.#columns.get(name) ?? this.#add(name, value);
      const type = typeOfValue(value);
      if (type !== column.type && type !== 'empty') this.#widen(column, type);
      this.#cells[column.storedIn][column.index] = encodeValue(value, column.type);
    }
    this.#rows.short_fields.add(short);
    this.#rows.long_fields.add(long);
  }

  flush(): void {
    this.#rows.short_fields.flush();
    this.#rows.long_fields.flush();
  }

  #buffer(table: FieldTable): RowBuffer {
    return new RowBuffer(this.#db, table, this.#cells[table].length);
  }

  #add(sourceName: string, first: FieldValue): Column {
    const type = typeOfValue(first);
    const isShort =
      typeof first === 'string' ? first.length <= LONGEST_SHORT_TEXT : ['integer', 'real', 'boolean'].includes(type);
    const storedIn = isShort ? 'short_fields' : 'long_fields';
    const name = freeName([...this.#columns.values()], sourceName);
    const field: Field = { name, type, storedIn, origin: 'source', sourceName };
    this.flush();
    addField(this.#db, field);
    const column = { ...field, index: this.#cells[storedIn].push(null) - 1 };
    this.#columns.set(sourceName, column);
    this.#rows[storedIn] = this.#buffer(storedIn);
    return column;
  }

  #widen(column: Column, seen: FieldType): void {
    if (column.type !== 'empty' && (column.type === 'bytes' || seen === 'bytes')) {
      throw new BoxwoodError('bad-value', 'it holds bytes in some samples only', { field: column.name });
    }
    const type = widerType(column.type, seen);
    if (type === column.type) return;
    this.flush();
    const name = quoteName(column.name);
    if (column.type === 'json' || column.type === 'boolean') {
      const json = column.type === 'json' ? name : `iif(${name}, 'true', 'false')`;
      this.#db.exec(`UPDATE ${column.storedIn} SET ${name} = CAST(${json} AS BLOB) WHERE ${name} IS NOT NULL`);
    }
    column.type = type;
    this.#db.prepare('UPDATE fields SET type = ? WHERE name = ?').run(type, column.name);
  }
}
