// Whether two stored values decode to the same record. This runs on worker threads.
import { isDeepStrictEqual } from 'node:util';
import { at } from '../../base/errors.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import { formatArrayType } from '../../base/wording.ts';
import { decodeImageRecord } from '../../data/images/record.ts';
import type { NdArray } from '../../formats/arrays/ndarray.ts';
import { readLz4Frame } from '../../formats/bytes/lz4-frame.ts';
import { readMsgpackAsJson } from '../../formats/python/python-msgpack.ts';
import { withLmdb, type LmdbReader } from '../../storage/lmdb/lmdb-reader.ts';
import type { DatabaseKind } from '../inspection/database-kind.ts';

const VALUE_CHARACTERS = 60;

export interface Change {
  key: string;
  /** The fields that differ, and how. */
  fields: { name: string; detail: string }[];
}

export const compareRecords = defineTask(
  import.meta.url,
  'compareRecords',
  ({ kind, paths }: { kind: DatabaseKind; paths: string[] }) => {
    const compare = (lmdbs: LmdbReader[], key: string): Change['fields'] => {
      const values = lmdbs.map((lmdb) => lmdb.get(key) ?? Buffer.alloc(0));
      if (values[0].equals(values[1])) return [];
      const decoded = <T>(decode: (value: Buffer) => T): T[] =>
        values.map((value, side) => at({ path: paths[side], key }, () => decode(value)));
      return kind === 'image-db'
        ? changedFields(decoded(decodeImageRecord), arrayChange)
        : changedFields(decoded(decodeText), valueChange);
    };
    const changesIn = (lmdbs: LmdbReader[], keys: string[]): Change[] =>
      keys.map((key) => ({ key, fields: compare(lmdbs, key) })).filter(({ fields }) => fields.length > 0);
    return (keys: string[]) => withLmdb(paths[0], (a) => withLmdb(paths[1], (b) => changesIn([a, b], keys)));
  },
);

function decodeText(frame: Buffer): Map<string, unknown> {
  return new Map(Object.entries(readMsgpackAsJson(readLz4Frame(frame)) ?? {}));
}

function changedFields<T>([a, b]: Map<string, T>[], changeOf: (a: T, b: T) => string | undefined): Change['fields'] {
  return [...new Set([...a.keys(), ...b.keys()])].flatMap((name) => {
    const detail = !a.has(name) ? 'added' : !b.has(name) ? 'removed' : changeOf(a.get(name) as T, b.get(name) as T);
    return detail ? [{ name, detail }] : [];
  });
}

function arrayChange(a: NdArray, b: NdArray): string | undefined {
  const [before, after] = [a, b].map(formatArrayType);
  if (before !== after) return `${before} → ${after}`;
  return Buffer.compare(a.bytes, b.bytes) === 0 ? undefined : 'other values';
}

function valueChange(a: unknown, b: unknown): string | undefined {
  const shown = (value: unknown): string => {
    const text = JSON.stringify(value) ?? 'null';
    return text.length > VALUE_CHARACTERS ? `${text.slice(0, VALUE_CHARACTERS)}…` : text;
  };
  return isDeepStrictEqual(a, b) ? undefined : `${shown(a)} → ${shown(b)}`;
}
