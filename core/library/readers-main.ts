// An engine process that holds one open DB for the library. Its first request opens the DB, and the rest read it.
import * as z from 'zod';
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { ImageDb } from '../data/images/image-db.ts';
import { TextDb } from '../data/text/text-db.ts';
import { valuesOf } from '../formats/arrays/array-values.ts';
import { stringifyPythonJson, type PyDict } from '../formats/json/python-json.ts';
import { databaseMeantBy } from '../operations/database-paths.ts';
import { variantFields } from '../operations/variant-fields.ts';
import type { EngineReply, EngineRequest } from '../workbench/protocol.ts';
import type * as api from './api.js';

/** A reader of the API as it is on this side: its methods answer at once. */
type Served<Reader> = {
  [Name in Exclude<keyof Reader, 'close'>]: Reader[Name] extends (...args: infer Args) => Promise<infer Result>
    ? (...args: Args) => Result
    : Reader[Name];
};

function openImageDb(path: string, variant: unknown): Served<api.ImageDb> {
  const db = new ImageDb(databaseMeantBy(path), checked('variant', z.strictObject(variantFields(false)), variant));
  return {
    path: db.path,
    count: db.count,
    keys: () => db.keys(),
    read(key, arrays) {
      const record = db.read(
        checked('key', z.string(), key),
        checked('arrays', z.array(z.string()).optional(), arrays),
      );
      return Object.fromEntries(
        Array.from(record, ([name, array]) => [
          name,
          { dtype: array.dtype, shape: array.shape, data: valuesOf(array) } as api.NdArray,
        ]),
      );
    },
  };
}

function openTextDb(path: string): Served<api.TextDb> {
  const db = new TextDb(databaseMeantBy(path));
  return {
    path: db.path,
    count: db.count,
    meta: JSON.parse(stringifyPythonJson(new Map(Object.entries(db.meta)) as PyDict)),
    ids: () => db.ids,
    lengths: () => db.lengths,
    read: (id) => db.read(checked('id', z.string(), id)),
    textsOf: (imageKey) => db.textsOf(checked('imageKey', z.string(), imageKey)),
  };
}

function checked<Schema extends z.ZodType>(name: string, schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new BoxwoodError('usage', `${[name, ...path].join('.')}: ${message}`);
}

let reader: Record<string, unknown> | undefined;

function answer(name: string, args: unknown[]): unknown {
  if (reader) return (reader[name] as (...args: unknown[]) => unknown)(...args);
  reader = name === 'openImageDb' ? openImageDb(args[0] as string, args[1]) : openTextDb(args[0] as string);
  return Object.fromEntries(Object.entries(reader).filter(([, value]) => typeof value !== 'function'));
}

function replyTo(id: number, name: string, args: unknown[]): EngineReply {
  try {
    return { type: 'done', id, outcome: { input: {}, result: answer(name, args), next: [], failed: false } };
  } catch (error) {
    return { type: 'failed', id, error: toBoxwoodError(error).toData() };
  }
}

process.on('message', (request: EngineRequest) => {
  if (request.type === 'run')
    process.send?.(replyTo(request.id, request.operation, request.input as unknown[]), () => {});
});
// Ctrl-C in the terminal reaches the whole process group. The caller decides what stops.
process.on('SIGINT', () => {});
