import type { Database, Statement } from '../../storage/sqlite.ts';

/** The cells of one statement. Inserting many rows at once takes half the time of inserting each. */
const CELLS_AT_ONCE = 1200;
const MOST_STATEMENTS = 64;

/** Rows on their way into a table. Flush it before the table is read or changed. */
export class RowBuffer {
  readonly #db: Database;
  readonly #table: string;
  readonly #columns: unknown[][];
  readonly #capacity: number;
  readonly #statements = new Map<string, Statement>();
  #count = 0;

  constructor(db: Database, table: string, width: number) {
    this.#db = db;
    this.#table = table;
    this.#capacity = Math.ceil(CELLS_AT_ONCE / width);
    this.#columns = Array.from({ length: width }, () => Array<unknown>(this.#capacity).fill(null));
  }

  add(row: readonly unknown[]): void {
    for (let column = 0; column < row.length; column++) this.#columns[column][this.#count] = row[column];
    if (++this.#count === this.#capacity) this.flush();
  }

  /** Handing a value to SQLite costs more than storing it, so a column that does not vary is handed over once. */
  flush(): void {
    const count = this.#count;
    if (count === 0) return;
    // The first column is the key.
    const varies = this.#columns.map(
      (cells, column) => column === 0 || cells.some((cell, row) => row < count && !Object.is(cell, cells[0])),
    );
    const values = this.#columns.filter((_, column) => !varies[column]).map((cells) => cells[0]);
    const varying = this.#columns.filter((_, column) => varies[column]);
    for (let row = 0; row < count; row++) for (const cells of varying) values.push(cells[row]);
    this.#insert(varies, count).run(...values);
    this.#count = 0;
  }

  #insert(varies: boolean[], count: number): Statement {
    const shape = `${varies.join()} ${count}`;
    let statement = this.#statements.get(shape);
    if (statement) return statement;
    let varying = 0;
    const selected = varies.map((isVarying) => (isVarying ? `column${++varying}` : '?'));
    const rows = Array(count).fill(`(${Array(varying).fill('?').join()})`);
    statement = this.#db.prepare(`INSERT INTO ${this.#table} SELECT ${selected.join()} FROM (VALUES ${rows.join()})`);
    if (this.#statements.size >= MOST_STATEMENTS) this.#statements.clear();
    this.#statements.set(shape, statement);
    return statement;
  }
}
