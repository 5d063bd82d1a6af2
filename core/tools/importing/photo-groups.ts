// Rows that name the same photos become one sample, with all their texts.
import { isDeepStrictEqual } from 'node:util';
import { checkpoint, type Context } from '../../base/context.ts';
import { commonType, typedCell } from '../../data/datasets/cell-types.ts';
import { decodeValue, jsonValue, widerType, type FieldType } from '../../data/datasets/field-values.ts';
import type { FieldValue, SampleText } from '../../data/datasets/sample.ts';
import type { PyDict, PyValue } from '../../formats/json/python-json.ts';
import type { Database } from '../../storage/sqlite.ts';
import type { Draft } from './draft.ts';
import { keyOf } from './naming/loose-matches.ts';
import { addressOf, isNamed, usualPath } from './naming/photo-name.ts';
import { RowGroups } from './row-groups.ts';

/** What the built-in JSON keeps exactly, the row's fields, and those of each text. */
type StoredRow = [plain: string, fields: PyDict, textFields: (PyDict | null)[]];

export interface Grouping {
  /** Columns that hold the text or its id, which a text's fields need not repeat. */
  textColumns: ReadonlySet<string>;
  /** Columns of a file without types. */
  untyped?: ReadonlySet<string>;
}

/** Equal for rows that name the same photos. `scope` keeps apart files whose photos may lie in different folders. */
export function photosKey({ photos, rowNumber }: Draft, scope = ''): string {
  const names = photos
    .filter(isNamed)
    .map((photo) => (photo.fileName === undefined || addressOf(photo) ? keyOf(photo) : usualPath(photo)));
  return JSON.stringify(names.length > 0 ? [scope, ...names] : rowNumber);
}

export class PhotoGroups {
  readonly #rows: RowGroups<StoredRow>;

  constructor(db: Database) {
    this.#rows = new RowGroups(db);
  }

  /** A draft without fields and texts only makes sure that its photo has a sample. */
  add(key: string, { fields, texts, ...plain }: Draft): void {
    const json = JSON.stringify({ ...plain, texts: texts.map(({ text, id }) => ({ text, id })) });
    const cells = new Map(Array.from(fields, ([name, value]) => [name, jsonValue(value)]));
    this.#rows.add(key, [json, cells, texts.map((text) => text.fields ?? null)]);
  }

  /** A column that varies among the rows of any photo is a list in every sample, and a field of each text. */
  async *drafts({ textColumns, untyped = new Set() }: Grouping, context: Context): AsyncGenerator<Draft> {
    const varying = new Set<string>();
    const types = new Map<string, FieldType>();
    let total = 0;
    let idsVary = false;
    for (const group of this.#groups()) {
      context.progress({ stage: 'Grouping by photo', done: total++, unit: 'samples' });
      await checkpoint(context);
      const rows = group.filter(({ fields }) => fields.size > 0);
      idsVary ||= rows.some(({ id }) => id !== rows[0].id);
      for (const name of new Set(rows.flatMap(({ fields }) => [...fields.keys()]))) {
        const cells = rows.map(({ fields }) => fields.get(name) ?? null);
        if (!varying.has(name) && cells.some((cell) => !isDeepStrictEqual(cell, cells[0]))) varying.add(name);
        if (untyped.has(name)) types.set(name, widerType(types.get(name) ?? 'empty', typeOfCells(cells)));
      }
    }
    const typed = (name: string, cell: FieldValue = null): PyValue => {
      const type = types.get(name) ?? 'text';
      const isTyped = ['integer', 'real', 'boolean'].includes(type) && typeof cell === 'string';
      return jsonValue(isTyped ? decodeValue(typedCell(cell, type), type) : cell);
    };
    const ownColumns = [...varying].filter((name) => !textColumns.has(name));
    const textsOf = ({ id, texts, fields }: Draft): SampleText[] =>
      texts.map((text, position) => ({
        text: text.text,
        id: text.id ?? (idsVary && id !== undefined ? (texts.length > 1 ? `${id}#${position}` : id) : undefined),
        fields: new Map([
          ...ownColumns
            .filter((name) => fields.has(name))
            .map((name) => [name, typed(name, fields.get(name))] as const),
          ...(text.fields ?? []),
        ]),
      }));
    let done = 0;
    for (const group of this.#groups()) {
      context.progress({ stage: 'Writing samples', done: done++, total, unit: 'samples' });
      const rows = group.filter(({ fields }) => fields.size > 0);
      const fields = new Map(rows[0]?.fields);
      for (const name of varying)
        fields.set(
          name,
          rows.map((row) => typed(name, row.fields.get(name))),
        );
      yield { ...group[0], id: idsVary ? undefined : group[0].id, fields, texts: group.flatMap(textsOf) };
    }
  }

  *#groups(): Generator<Draft[]> {
    for (const rows of this.#rows) {
      yield rows.map(([json, fields, textFields]) => {
        const draft = JSON.parse(json) as Draft;
        const texts = draft.texts.map((text, position) => ({ ...text, fields: textFields[position] ?? undefined }));
        return { ...draft, fields, texts };
      });
    }
  }
}

function typeOfCells(cells: FieldValue[]): FieldType {
  const texts = cells.filter((cell) => typeof cell === 'string');
  // Cells that all stand for "no number" leave the type open.
  return commonType(texts) ?? (commonType([...texts, '0']) ? 'empty' : 'text');
}
