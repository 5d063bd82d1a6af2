// A sample as one flat record: a shard's JSON member, a Parquet row, or a row of an imagefolder's metadata.
//
//   id             the sample's id; a shard's key may differ from it
//   text           the first text, in tables; a shard has its `txt` member instead
//   texts          all texts, as strings
//   conversations  turns, as {from, value}
//   text_ids       for each text or turn, the source's id; `text_fields` likewise holds its fields
//   boxes          {label, x, y, width, height, photo}; `box_fields` holds the fields of each
//   tags           strings
//   boxwood        {version}, which marks the record as ours, and what undoes the changes below
//
// A key that no sample needs is left out. Every other key is a field. A field whose name is taken gets underscores
// after it (`text_`), and `boxwood.renamed` maps the key to the name. `boxwood.json_text` lists the keys whose values
// have no one type and are stored as JSON text, and `boxwood.base64` those that hold bytes.
import { BoxwoodError } from '../../base/errors.ts';
import { parsePythonJson, pyFloat, WholeFloat, type PyDict, type PyValue } from '../../formats/json/python-json.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import { jsonText, jsonValue } from './field-values.ts';
import { isConversation, type Box, type FieldValue, type Sample, type SampleText } from './sample.ts';

export const STORED_MARK = 'boxwood';
const VERSION = 1;

/** The value of each of the record's own keys. */
export const STORED_PARTS = {
  id: ({ id }) => id,
  text: (sample) => (isConversation(sample) ? null : (sample.texts[0]?.text ?? null)),
  texts: (sample) => (isConversation(sample) ? [] : sample.texts.map(({ text }) => text)),
  conversations: (sample) =>
    isConversation(sample) ? sample.texts.map(({ role = '', text }) => dict({ from: role, value: text })) : [],
  text_ids: ({ texts }) => texts.map(({ id }) => id ?? null),
  text_fields: ({ texts }) => texts.map(({ fields }) => fields ?? null),
  boxes: ({ boxes }) =>
    boxes.map(({ label, x, y, width, height, photo }) =>
      dict({ label, x: pyFloat(x), y: pyFloat(y), width: pyFloat(width), height: pyFloat(height), photo }),
    ),
  box_fields: ({ boxes }) => boxes.map(({ fields }) => fields ?? null),
  tags: ({ tags }) => tags,
} satisfies Record<string, (sample: Sample) => PyValue>;

export type StoredPart = keyof typeof STORED_PARTS;

/** What all records of one export have in common. */
export interface StoredLayout {
  parts: StoredPart[];
  /** Each field's key, by its name. */
  fieldKeys: Map<string, string>;
  jsonText: string[];
  base64: string[];
}

/** All of a sample but its photos and extras. It can be spread into a `NewSample`. */
export type StoredSample = Pick<Sample, 'id' | 'texts' | 'boxes' | 'tags' | 'fields'>;

export function isStoredKey(name: string): boolean {
  return name === STORED_MARK || Object.hasOwn(STORED_PARTS, name);
}

/** Each field's own name, or that with as many underscores after it as make it free. */
export function freeKeys(names: readonly string[], isTaken: (name: string) => boolean): Map<string, string> {
  const used = new Set(names);
  return new Map(
    names.map((name) => {
      let key = name;
      if (isTaken(name)) while (used.has(key)) key += '_';
      used.add(key);
      return [name, key];
    }),
  );
}

export function storedMark({ fieldKeys, jsonText, base64 }: StoredLayout): PyDict {
  const mark = dict({ version: VERSION });
  const renamed = [...fieldKeys].filter(([name, key]) => name !== key);
  if (renamed.length > 0) mark.set('renamed', new Map(renamed.map(([name, key]) => [key, name])));
  if (jsonText.length > 0) mark.set('json_text', jsonText);
  if (base64.length > 0) mark.set('base64', base64);
  return mark;
}

/** Returns the function that makes a sample's record. */
export function sampleStorer(layout: StoredLayout): (sample: Sample) => Map<string, FieldValue> {
  const mark = storedMark(layout);
  return (sample) => {
    const record = new Map<string, FieldValue>(layout.parts.map((part) => [part, STORED_PARTS[part](sample)]));
    for (const [name, key] of layout.fieldKeys) record.set(key, sample.fields.get(name) ?? null);
    for (const key of layout.base64) record.set(key, jsonValue(record.get(key) ?? null));
    for (const key of layout.jsonText) {
      const value = jsonValue(record.get(key) ?? null);
      record.set(key, value === null ? null : jsonText(value));
    }
    return record.set(STORED_MARK, mark);
  };
}

/** Undefined for a record that Boxwood did not write. Leave the photos' columns out of `record`. */
export function readStoredSample(record: ReadonlyMap<string, FieldValue>): StoredSample | undefined {
  const mark = record.get(STORED_MARK);
  if (!(mark instanceof Map) || typeof mark.get('version') !== 'number') return undefined;
  requireKnownVersion(mark.get('version'), VERSION);
  const values = new Map(record);
  const decode = (list: string, decoded: (text: string) => FieldValue): void => {
    for (const key of listAt(mark, list, asText)) {
      const value = values.get(key);
      if (typeof value === 'string') values.set(key, decoded(value));
    }
  };
  decode('json_text', parsePythonJson);
  decode('base64', (text) => Buffer.from(text, 'base64'));
  const renamed = asOptionalDict(mark.get('renamed'), 'renamed');
  const fields = new Map<string, FieldValue>();
  for (const [key, value] of values) if (!isStoredKey(key)) fields.set(asText(renamed?.get(key) ?? key, key), value);
  const id = asText(values.get('id'), 'id');
  return { id, texts: textsIn(values), boxes: boxesIn(values), tags: listAt(values, 'tags', asText), fields };
}

function textsIn(values: ReadonlyMap<string, FieldValue>): SampleText[] {
  let texts: SampleText[] = listAt(values, 'conversations', (item, key) => {
    const turn = asOptionalDict(item, key);
    return { text: asText(turn?.get('value'), key), role: asText(turn?.get('from'), key) };
  });
  if (texts.length === 0) texts = listAt(values, 'texts', (item, key) => ({ text: asText(item, key) }));
  const first = values.get('text') ?? null;
  if (texts.length === 0 && first !== null) texts = [{ text: asText(first, 'text') }];
  const ids = listAt(values, 'text_ids', (item, key) => (item === null ? undefined : asText(item, key)));
  const fields = listAt(values, 'text_fields', asOptionalDict);
  return texts.map((text, position) => ({ ...text, id: ids[position], fields: fields[position] }));
}

function boxesIn(values: ReadonlyMap<string, FieldValue>): Box[] {
  const fields = listAt(values, 'box_fields', asOptionalDict);
  return listAt(values, 'boxes', asOptionalDict).map((box, position) => {
    const [x, y, width, height, photo] = ['x', 'y', 'width', 'height', 'photo'].map((name) => {
      const value = box?.get(name);
      if (value instanceof WholeFloat) return value.value;
      return typeof value === 'number' ? value : refuse('boxes');
    });
    return { label: asText(box?.get('label'), 'boxes'), x, y, width, height, photo, fields: fields[position] };
  });
}

function dict(members: Record<string, PyValue>): PyDict {
  return new Map(Object.entries(members));
}

function listAt<T>(values: ReadonlyMap<string, FieldValue>, key: string, read: (item: PyValue, key: string) => T): T[] {
  const list = values.get(key) ?? [];
  return Array.isArray(list) ? list.map((item) => read(item, key)) : refuse(key);
}

function asText(value: FieldValue | undefined, key: string): string {
  return typeof value === 'string' ? value : refuse(key);
}

function asOptionalDict(value: FieldValue | undefined, key: string): PyDict | undefined {
  if (value === null || value === undefined) return undefined;
  return value instanceof Map ? value : refuse(key);
}

function refuse(field: string): never {
  throw new BoxwoodError('bad-value', 'Boxwood exported this sample, but this is not what it wrote here', { field });
}
