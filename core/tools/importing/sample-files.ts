// A sample that is a few files with one name: a photo, its text and its JSON, in a folder or a shard.
import { at, BoxwoodError } from '../../base/errors.ts';
import { formatBytes, someOf } from '../../base/wording.ts';
import type { FieldValue, Member, NewSample, SampleText } from '../../data/datasets/sample.ts';
import { readStoredSample } from '../../data/datasets/stored-sample.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { parsePythonJson, stringifyPythonJson, type PyDict, type PyValue } from '../../formats/json/python-json.ts';
import { valueAt } from '../../formats/tables/field-path.ts';
import { conversationIn, dialectOf, TURN_COLUMNS } from './conversation.ts';
import type { SourceFlags } from './format.ts';

export const MAX_TEXT_FILE_BYTES = 16 << 20;

export type FileRole = 'photo' | 'text' | 'json' | 'integer' | 'extra';

const ROLES = new Map<string, FileRole>([
  ...['txt', 'text', 'caption', 'transcript'].map((extension) => [extension, 'text'] as const),
  ...['json', 'jsn'].map((extension) => [extension, 'json'] as const),
  ...['cls', 'cls2', 'class', 'count', 'index', 'inx', 'id'].map((extension) => [extension, 'integer'] as const),
]);

/** Where a sample has no text file, its JSON may hold the text. */
const TEXT_KEYS = ['caption', 'captions', 'text', 'txt'];

export interface SampleFile {
  role: FileRole;
  /** Its `field` is what follows the sample's name, in lower case: `jpg`, `seg.png`. */
  member: Member & { field: string };
  /** Of a text, JSON or integer file. */
  content?: string;
}

/** By the last extension, as WebDataset decodes. */
export function roleOf(name: string): FileRole {
  const extension = name.slice(name.lastIndexOf('.') + 1).toLowerCase();
  return ROLES.get(extension) ?? (isPhotoName(`.${extension}`) ? 'photo' : 'extra');
}

export function hasContent(role: FileRole): boolean {
  return role !== 'photo' && role !== 'extra';
}

export function requireTextSize(size: number): void {
  if (size <= MAX_TEXT_FILE_BYTES) return;
  const reason = `it has ${formatBytes(size)}; the limit for a sample's text or JSON is ${formatBytes(MAX_TEXT_FILE_BYTES)}`;
  throw new BoxwoodError('limit-exceeded', reason);
}

export function sampleOfFiles(
  id: string,
  files: readonly SampleFile[],
  { idField, textField }: Pick<SourceFlags, 'idField' | 'textField'>,
): NewSample & { fields: Map<string, FieldValue> } {
  const photos: Member[] = [];
  const extras: Member[] = [];
  let texts: SampleText[] = [];
  let fields: PyDict = new Map();
  for (const { role, member, content = '' } of files) {
    if (role === 'photo') photos.push(member);
    else if (role === 'extra') extras.push(member);
    else if (role === 'text') texts.push({ text: content });
    else if (role === 'integer')
      fields.set(member.field, /^\s*-?\d{1,15}\s*$/.test(content) ? Number(content) : content);
    else
      fields = withJson(
        fields,
        member.field,
        at({ key: member.name }, () => parsePythonJson(content)),
      );
  }
  const stored = idField === undefined && textField === undefined ? readStoredSample(fields) : undefined;
  if (stored) {
    return {
      ...stored,
      photos,
      extras,
      // An export gives a sample without a text an empty file.
      texts: stored.texts.length > 0 ? stored.texts : texts.filter(({ text }) => text !== ''),
      fields: new Map(stored.fields),
    };
  }
  const turns = (textField === undefined ? TURN_COLUMNS : [textField]).find((key) => dialectOf(fields.get(key)));
  if ((turns ?? textField) !== undefined) {
    const fileTexts = files.filter(({ role }) => role === 'text');
    for (const { member, content = '' } of fileTexts) if (!fields.has(member.field)) fields.set(member.field, content);
  }
  if (turns !== undefined) {
    texts = conversationIn(fields.get(turns), turns).turns;
    fields.delete(turns);
  } else if (textField !== undefined) {
    texts = textField.split(',').flatMap((path) => textsIn(required(fields, path)));
  } else if (texts.length === 0) {
    texts = textsIn(fields.get(TEXT_KEYS.find((key) => fields.has(key)) ?? '') ?? null).filter(
      ({ text }) => text !== '',
    );
  }
  return { id: idField === undefined ? id : idIn(fields, idField), photos, texts, extras, fields };
}

/** A dict gives its keys as fields. A key that is taken, by another JSON file of the sample, gets the file's name. */
function withJson(fields: PyDict, name: string, json: PyValue): PyDict {
  if (!(json instanceof Map)) return fields.set(name, json);
  if (fields.size === 0) return json;
  for (const [key, value] of json) fields.set(fields.has(key) ? `${name}.${key}` : key, value);
  return fields;
}

function required(fields: PyDict, path: string): PyValue {
  const value = valueAt(fields, path);
  if (value !== undefined) return value;
  const reason = `the sample has no such field; it has ${someOf([...fields.keys()], 30) || 'none'}`;
  throw new BoxwoodError('missing-field', reason, { field: path });
}

function textsIn(value: PyValue): SampleText[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (value === null || value instanceof Map) return [];
  return [{ text: typeof value === 'string' ? value : stringifyPythonJson(value) }];
}

function idIn(fields: PyDict, path: string): string {
  const value = required(fields, path);
  if (typeof value === 'string' || typeof value === 'bigint' || Number.isSafeInteger(value))
    return String(value as string);
  throw new BoxwoodError('bad-key', `${stringifyPythonJson(value).slice(0, 60)} cannot be an id`, { field: path });
}
