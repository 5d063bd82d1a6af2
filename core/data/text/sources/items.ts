// What the JSON layouts share: reading an item's fields, and telling the COCO split.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError, type ErrorCode } from '../../../base/errors.ts';
import { itemPlaces, parseItem, type JsonBatch, type JsonList } from '../../../formats/json/json-outline.ts';
import { stringifyPythonJson, WholeFloat, type PyDict, type PyValue } from '../../../formats/json/python-json.ts';
import { requireObject } from '../../../formats/tables/table.ts';
import { cocoPrefix } from '../image-resolver.ts';
import type { AnnotationFile, BatchReader, Example, SourceOptions } from './source.ts';

const GUESSED_SPLIT = 'val2014';

/** The file's list of this name, if its items have this member. */
export function listWith({ json }: AnnotationFile, name: string, ...members: string[]): JsonList | undefined {
  const list = json?.lists.get(name);
  const { first } = list ?? {};
  return first instanceof Map && members.some((member) => first.has(member)) ? list : undefined;
}

/** Reads each item as an object. An error names its id. */
export function objectReader(
  batch: JsonBatch,
  idField: string,
  toExamples: (fields: PyDict, index: number) => Example[],
): BatchReader {
  const itemAt = (index: number): PyDict => requireObject(parseItem(batch, index));
  return {
    count: batch.ends.length,
    places: itemPlaces(batch),
    read: (index) => toExamples(itemAt(index), index),
    idOf: (index) => idText(itemAt(index).get(idField)),
  };
}

/** Tables that pass through pandas come back with ids such as 42.0. */
export function idText(value: PyValue | undefined): string | undefined {
  if (typeof value === 'string') return value.endsWith('.0') ? value.replace(/^(\d+)\.0$/, '$1') : value;
  const number = value instanceof WholeFloat ? value.value : value;
  return typeof number === 'bigint' || Number.isSafeInteger(number) ? String(number) : undefined;
}

export function idIn(fields: PyDict, field: string, ifAbsent: ErrorCode = 'missing-field'): string {
  const id = idText(fields.get(field)) || refuse(fields, field, 'an id', ifAbsent);
  if (!/^\d\.\d+E\+\d+$/i.test(id)) return id;
  const hint = 'Export it again with that column formatted as text.';
  throw new BoxwoodError('bad-value', `a spreadsheet has rounded this id to ${id}`, { field }, { hint });
}

export function textIn(fields: PyDict, field: string): string {
  const value = fields.get(field);
  return typeof value === 'string' ? value : refuse(fields, field, 'text', 'missing-field');
}

export function objectsIn(fields: PyDict, field: string): PyDict[] {
  const value = fields.get(field);
  const fits = Array.isArray(value) && value.every((item) => item instanceof Map);
  return fits ? value : refuse(fields, field, 'a list of objects', 'missing-field');
}

function refuse(fields: PyDict, field: string, expected: string, ifAbsent: ErrorCode): never {
  const value = fields.get(field) ?? null;
  if (value === null || value === '') throw new BoxwoodError(ifAbsent, `the item has no "${field}"`);
  throw new BoxwoodError('bad-value', `${shown(value)} is not ${expected}`, { field });
}

export function shown(value: PyValue): string {
  return stringifyPythonJson(value).slice(0, 60);
}

export function cocoSplitIn(text: string): string | undefined {
  return /(train|val|test(-dev)?)20\d\d/.exec(text)?.[0];
}

/** The prefix for images known only by number, from the files' headers or names. Empty if they do not say. */
export function cocoPrefixOf(
  files: AnnotationFile[],
  options: Pick<SourceOptions, 'imagesAreNamed'>,
  context: Context,
): string {
  const clues = [
    ...files.flatMap(({ json }) => [json?.header.get('data_subtype'), firstImageUrl(json?.lists.get('images'))]),
    ...files.map(({ path }) => basename(path)),
  ];
  const split = clues.map((clue) => cocoSplitIn(typeof clue === 'string' ? clue : '')).find(Boolean);
  const prefix = cocoPrefix(split ?? GUESSED_SPLIT);
  if (!options.imagesAreNamed && !/201[45]$/.test(split ?? '')) {
    const doubt = split
      ? "UNITER's features are named after the splits of 2014"
      : `${basename(files[0].path)} does not say which split its images are from`;
    context.warn(`${doubt}. The images were named ${prefix}_<id>.npz; --images, --split or --prefix changes that`);
  }
  return split ? prefix : '';
}

function firstImageUrl(images: JsonList | undefined): PyValue | undefined {
  return images?.first instanceof Map ? images.first.get('coco_url') : undefined;
}
