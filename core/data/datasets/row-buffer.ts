import type { Database, Statement } from '../../storage/sqlite.ts';

/** The cells of one statement. Inserting many rows at once takes half the time of inserting each. */
const CELLS_AT_ONCE = 600;

/** Rows on their way into a table. Flush it before the table is read or changed. */
export class RowBuffer {
  readonly #db: Database;
  readonly #table: string;
  readonly #width: number;
  readonly #full: Statement;
  readonly #fullLength: number;
  readonly #cells: unknown[] = [];

  constructor(db: Database, table: string, width: number) {
    this.#db = db;
    this.#table = table;
    this.#width = width;
    this.#fullLength = Math.ceil(CELLS_AT_ONCE / width) * width;
    this.#full = this.#insert(this.#fullLength);
  }

  add(...row: unknown[]): void {
    if (this.#cells.push(...row) === this.#fullLength) this.flush();
  }

  flush(): void {
    const { length } = this.#cells;
    if (length > 0) (length === this.#fullLength ? this.#full : this.#insert(length)).run(...this.#cells);
    this.#cells.length = 0;
  }

  #insert(cellCount: number): Statement {
    const row = `(${Array(this.#width).fill('?').join()})`;
    // Without OR FAIL, each statement opens a savepoint, at which the index of words is written out.
    return this.#db.prepare(
      `INSERT OR FAIL INTO ${this.#table} VALUES ${Array(cellCount / this.#width)
        .fill(row)
        .join()}`,
    );
  }
}
