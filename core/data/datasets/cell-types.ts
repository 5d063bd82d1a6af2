// A CSV file has only text, and in SQL any text is greater than any number. So columns of numbers become numbers.
import type { Database } from '../../storage/sqlite.ts';
import type { Cell, FieldType } from './field-values.ts';
import { readFields } from './fields.ts';
import { quoteName } from './schema.ts';

/** `000123` and `+1` are names, and so are integers too long for 64 bits. */
const INTEGER = /^(0|-?[1-9]\d{0,17})$/;
const REAL = /^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?$/;
const BOOLEAN = /^(true|false)$/i;
/** How pandas and R write a missing number. */
const NO_NUMBER = /^(|nan|NaN|NA)$/;

/** Gives a type to each of these source columns whose every cell has it. */
export function typeTextColumns(db: Database, sourceNames: ReadonlySet<string>): void {
  db.function('typed_cell', (cell: unknown, type: unknown) => typedCell(cell as string | null, type as FieldType));
  for (const { name, type, storedIn, sourceName } of readFields(db)) {
    if (type !== 'text' || sourceName === null || !sourceNames.has(sourceName)) continue;
    const column = quoteName(name);
    const cells = db.prepare<[], string>(`SELECT ${column} FROM ${storedIn} WHERE ${column} IS NOT NULL`).pluck();
    const found = commonType(cells.iterate());
    if (!found) continue;
    db.prepare(`UPDATE ${storedIn} SET ${column} = typed_cell(${column}, ?)`).run(found);
    db.prepare('UPDATE fields SET type = ? WHERE name = ?').run(found, name);
  }
}

export function commonType(cells: Iterable<string>): FieldType | undefined {
  let possible = Object.entries({ integer: INTEGER, real: REAL, boolean: BOOLEAN }) as [FieldType, RegExp][];
  let hasValue = false;
  for (const cell of cells) {
    if (NO_NUMBER.test(cell)) continue;
    hasValue = true;
    possible = possible.filter(([, pattern]) => pattern.test(cell));
    if (possible.length === 0) break;
  }
  return hasValue ? possible[0]?.[0] : undefined;
}

export function typedCell(cell: string | null, type: FieldType): Cell {
  if (cell === null || NO_NUMBER.test(cell)) return null;
  if (type === 'boolean') return BigInt(cell.toLowerCase() === 'true');
  return type === 'integer' ? BigInt(cell) : Number(cell);
}
