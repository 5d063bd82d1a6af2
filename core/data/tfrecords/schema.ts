// A schema file, in the segdense form: {"schema": [{"feature_name", "dtype", "length"}]}. We add an optional "default".
import * as z from 'zod';
import { at, BoxwoodError } from '../../base/errors.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { parseSettings } from '../../formats/json/settings.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';

export type FeatureType = 'int64' | 'float32' | 'bytes';

export const VARIABLE = -1;
const MAX_FIXED_LENGTH = 1 << 24;
const SCHEMA_VERSION = 1;
const TYPE_NAMES = { int64: 'int64_list', float32: 'float_list', bytes: 'bytes_list' } as const;
const TYPES = { int64_list: 'int64', float_list: 'float32', bytes_list: 'bytes' } as const;

export interface FeatureSpec {
  name: string;
  dtype: FeatureType;
  /** The number of values in each record, or `VARIABLE`. */
  length: number;
  /** What a record without the feature gets: one value for every place, or one for each. Otherwise zeros. */
  default?: (number | string)[];
}

const value = z.union([z.number(), z.string()]);
const fileSchema = z.object({
  schema: z.array(
    z.object({
      feature_name: z.string(),
      dtype: z.enum(Object.values(TYPE_NAMES)),
      length: z.int().min(VARIABLE).max(MAX_FIXED_LENGTH),
      default: z.union([value, z.array(value)]).optional(),
    }),
  ),
});

export function readSchema(path: string): FeatureSpec[] {
  return at({ path }, () => {
    const json = readPlainJsonFile(path) as { formatVersion?: unknown } | null;
    requireKnownVersion(json?.formatVersion ?? SCHEMA_VERSION, SCHEMA_VERSION);
    const stored = parseSettings(fileSchema, json);
    const names = new Set<string>();
    return stored.schema.map(({ feature_name: name, dtype, length, default: given }) => {
      if (names.has(name)) throw new BoxwoodError('duplicate-key', 'the schema lists it twice', { field: name });
      names.add(name);
      const spec: FeatureSpec = {
        name,
        dtype: TYPES[dtype],
        length,
        default: given === undefined ? given : [given].flat(),
      };
      checkDefault(spec);
      return spec;
    });
  });
}

function checkDefault({ name, dtype, length, default: values }: FeatureSpec): void {
  if (!values) return;
  const fits = (one: number | string): boolean =>
    dtype === 'int64' ? Number.isSafeInteger(one) : typeof one === (dtype === 'bytes' ? 'string' : 'number');
  if (length !== VARIABLE && (values.length === 1 || values.length === length) && values.every(fits)) return;
  const reason =
    length === VARIABLE
      ? 'a feature of variable length has no default'
      : `the default must be one ${dtype} value${length > 1 ? `, or ${length} of them` : ''}`;
  throw new BoxwoodError('bad-value', reason, { field: name });
}

export function schemaText(specs: FeatureSpec[]): string {
  const schema = specs.map(({ name, dtype, length }) => ({ feature_name: name, dtype: TYPE_NAMES[dtype], length }));
  return `${JSON.stringify({ formatVersion: SCHEMA_VERSION, schema }, null, 2)}\n`;
}
