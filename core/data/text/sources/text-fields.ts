// Texts that are in several columns, or inside the objects and lists of a row.
import { BoxwoodError } from '../../../base/errors.ts';
import type { PyDict } from '../../../formats/json/python-json.ts';
import { sameName } from '../../../formats/tables/column-names.ts';
import { nestedPaths, rootOf, unnest, valueAt } from '../../../formats/tables/field-path.ts';
import { SAMPLE_ROWS, type Table } from '../../../formats/tables/table.ts';
import { ROW_NUMBER } from '../tasks.ts';
import { askedColumns, columnsLike, columnsNamed, isTextColumn, NUMBERED_TEXT, USUAL_NAMES } from './columns.ts';
import type { ColumnGuess } from './columns.ts';
import { idText } from './items.ts';
import type { SourceChoice } from './source.ts';

/** Letters and a space near the start, or a script that has no spaces; and not JSON. */
export const WORDS =
  /^(?![{[])((?=.{0,200}\p{L}).{1,200} \S|(?!.*\.\w{3,4}$).{0,200}[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]{3})/su;

export function leafOf(path: string): string {
  return path.slice(path.lastIndexOf('.') + 1);
}

/** The roles of any table, given how to guess those of a flat one. */
export function mapFields(
  table: Table,
  choice: SourceChoice,
  mapFlat: (table: Table, choice: SourceChoice) => ColumnGuess,
): ColumnGuess {
  const flat = mapFlat(table, choice);
  const { textField } = choice;
  const { text } = flat.mapping;
  const named = textField ? textField.split(',').map((name) => askedColumns(table, name.trim())) : [];
  const numbered = textField || table.columns.some(isTextColumn) ? [] : columnsNamed(table, NUMBERED_TEXT);
  const several = !text && named.every(({ length }) => length === 1) && textField ? named.flat() : numbered;
  if (several.length > 1) {
    const { mapping, problem } = mapFlat(table, { ...choice, textField: several[0] });
    return { mapping: { ...mapping, text: [...new Set(several)].join() }, problem };
  }
  const paths = text && !table.columns.includes(text) ? [text] : nestedTexts(table, text, textField);
  if (paths.length === 0) return flat;
  const guess = mapNested(table, choice, paths[0], mapFlat);
  if (paths.length === 1) return guess;
  const reason = `the text could be in ${paths.map((path) => `"${path}"`).join(' or ')}; choose with --text-field`;
  return { mapping: { ...guess.mapping, text: undefined }, problem: new BoxwoodError('ambiguous', reason) };
}

/** The likeliest paths inside `column`. Without one they may be in any, unless a column of the row itself could do. */
function nestedTexts(table: Table, column?: string, asked?: string): string[] {
  if (!column && !asked && (table.columns.some(isTextColumn) || columnsLike(table, WORDS).length > 0)) return [];
  const paths = nestedPaths(table.sample).filter((path) => !column || rootOf(path, table.columns) === column);
  if (asked && !column) return paths.filter((path) => sameName(leafOf(path), asked));
  const groups = [...USUAL_NAMES.text, 'phrase'].map((names) =>
    paths.filter((path) => names.split(' ').some((name) => sameName(name, leafOf(path)))),
  );
  const hasWords = (path: string): boolean =>
    columnsLike({ columns: [path], sample: itemsAlong(table, path, [[path, path]]) }, WORDS).length > 0;
  return groups.find(({ length }) => length > 0) ?? paths.filter(hasWords);
}

/** Guesses on the table that has a row for each text, with the fields beside the text and the row's own. */
function mapNested(
  table: Table,
  choice: SourceChoice,
  text: string,
  mapFlat: Parameters<typeof mapFields>[2],
): ColumnGuess {
  const parent = text.slice(0, text.lastIndexOf('.') + 1);
  const inner = nestedPaths(table.sample).filter((path) => parent && path === parent + leafOf(path));
  // A flag names a path outright, so its field keeps that name.
  const asked = [choice.idField, choice.imageField, choice.targetField].flatMap((flag) =>
    flag ? askedColumns(table, flag) : [],
  );
  const own = table.columns.filter((name) => name !== rootOf(text, table.columns));
  const paths = new Map([
    ...own.filter((name) => !inner.some((path) => sameName(leafOf(path), name))).map((name) => [name, name] as const),
    ...inner.map((path) => [leafOf(path), path] as const),
    ...[...asked, text].map((path) => [path, path] as const),
  ]);
  const view = { ...table, columns: [...paths.keys()], sample: itemsAlong(table, text, [...paths]) };
  const { mapping, problem } = mapFlat(view, { ...choice, textField: text });
  const isDistinct = (name: string): boolean =>
    new Set(view.sample.map((row) => idText(row.get(name)) ?? '')).add('').size > view.sample.length;
  const ids = inner
    .map(leafOf)
    .filter((name) => /(^|[_\s]|sent)id$/i.test(name) && name !== mapping.image && isDistinct(name));
  if (!choice.idField && !ids.includes(mapping.id ?? '') && text.includes('[]'))
    mapping.id = ids.length === 1 ? ids[0] : ROW_NUMBER;
  const entries = Object.entries(mapping).map(([role, name]: [string, string]) => [role, paths.get(name) ?? name]);
  return { mapping: Object.fromEntries(entries) as ColumnGuess['mapping'], problem };
}

/** A sample with a row for each item on the path. */
function itemsAlong({ sample }: Table, path: string, fields: [name: string, path: string][]): PyDict[] {
  const items = sample.flatMap((row) => {
    try {
      return unnest(row, path).slice(0, SAMPLE_ROWS);
    } catch {
      return []; // The build reports the row.
    }
  });
  return items.map((item) => new Map(fields.map(([name, field]) => [name, valueAt(item, field) ?? null])));
}
