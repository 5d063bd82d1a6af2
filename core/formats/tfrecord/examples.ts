// From a chunk's columns to one Example for each record, for code that wants records rather than speed.
import { isUtf8 } from 'node:buffer';
import { KIND, type ParsedColumn } from '../../native/records.ts';
import { numberToJson } from '../arrays/array-values.ts';
import type { Chunk } from './read-records.ts';
import type { Example, FeatureValues } from './tf-example.ts';

/** The bytes values of a column, as views. */
export function bytesValues({ spans }: ParsedColumn, bytes: Buffer): Buffer[] {
  return Array.from({ length: spans.length / 2 }, (_, index) => bytes.subarray(spans[2 * index], spans[2 * index + 1]));
}

/** By row, the bad ones empty. Values are views of the chunk. */
export function examplesOf({ bytes, columns, count }: Chunk): Example[] {
  const examples = Array.from({ length: count }, (): Example => ({ features: new Map() }));
  for (const column of columns) {
    const texts = bytesValues(column, bytes);
    const used = [0, 0, 0, 0, 0];
    column.rows.forEach((row, entry) => {
      const kind = column.kinds[entry];
      const start = used[kind];
      const end = (used[kind] += column.counts[entry]);
      let values: FeatureValues = null;
      if (kind === KIND.bytes) values = texts.slice(start, end);
      else if (kind === KIND.float32) values = column.floats.subarray(start, end);
      else if (kind === KIND.int64) values = column.ints.subarray(start, end);
      if (!column.isList) return void examples[row].features.set(column.name, values);
      const lists = (examples[row].lists ??= new Map<string, FeatureValues[]>());
      if (!lists.has(column.name)) lists.set(column.name, []);
      if (kind !== KIND.noSteps) lists.get(column.name)?.push(values);
    });
  }
  return examples;
}

export type ValuesJson = (number | string | { base64: string })[] | null;

/** Undefined unless the bytes are UTF-8 without control characters. */
export function asText(bytes: Buffer): string | undefined {
  const text = isUtf8(bytes) ? bytes.toString() : undefined;
  return text === undefined || /[^\P{Cc}\t\n\r]/u.test(text) ? undefined : text;
}

function valuesToJson(values: FeatureValues): ValuesJson {
  if (Array.isArray(values)) return values.map((bytes) => asText(bytes) ?? { base64: bytes.toString('base64') });
  return values && Array.from(values as ArrayLike<number | bigint>, numberToJson);
}

/** A feature list's name gets `[]` after it, since a feature may have the same name. */
export function listName(name: string): string {
  return `${name}[]`;
}

export function exampleToJson({ features, lists = new Map() }: Example): Record<string, ValuesJson | ValuesJson[]> {
  const byName = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);
  return Object.fromEntries([
    ...[...features].sort(byName).map(([name, values]) => [name, valuesToJson(values)]),
    ...[...lists].sort(byName).map(([name, steps]) => [listName(name), steps.map(valuesToJson)]),
  ]) as Record<string, ValuesJson | ValuesJson[]>;
}
