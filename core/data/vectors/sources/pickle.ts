// Pickles and torch files: a matrix, a dict of arrays, Tevatron's (matrix, ids), or rows by id as in Megatron and DPR.
import { BoxwoodError } from '../../../base/errors.ts';
import { isZip } from '../../../formats/archives/zip.ts';
import { elementCount } from '../../../formats/arrays/ndarray.ts';
import { StoredArray } from '../../../formats/arrays/stored-array.ts';
import type { ByteSource } from '../../../formats/bytes/byte-source.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { isObjectArray, isPickle, streamPickle, type PickleValue } from '../../../formats/python/pickle.ts';
import { decodeTorch, isTorch, TORCH_CONSTRUCTORS } from '../../../formats/python/torch.ts';
import { idsOfValue, idText } from '../ids-file.ts';
import { appendedTensors } from './appended-tensors.ts';
import { namedStoredArray, sourceOfArrays, type NamedArray } from './named-arrays.ts';
import { arrayOfRow, isArray, RowBlocks, rowTypeOf } from './rows.ts';
import type { AnnotatedBlock, Reading, SourceOptions, VectorFormat, VectorSource } from './source.ts';

export const MEGATRON_KEY = 'embed_data';
const DICT_LEVELS = 3;
const ROOT_LIST = /^\x80.(\x95.{8})?\]|^\(l|^\]/s;

interface Rows {
  keys?: PickleValue[];
  values: PickleValue[];
}

export const torchFormat: VectorFormat = {
  matches: (path: string, head: Buffer): boolean =>
    isZip(head)
      ? head.includes('/data.pk') || /\.(pt|pth|ckpt)$/i.test(path) || isWholeTorchZip(path)
      : head[0] === 0x80 && isTorch(fileAt(path)),
  fileName: /\.pth?$/i,
  open: (path: string, options: SourceOptions): VectorSource => openWhole(path, 'torch', options),
};

function isWholeTorchZip(path: string): boolean {
  try {
    return isTorch(fileAt(path));
  } catch {
    return false; // A damaged zip is for another reader to report.
  }
}

export const pickleFormat: VectorFormat = {
  // A file of 640 vectors also starts with 80 02.
  matches: (path: string, head: Buffer): boolean => isPickle(head) && head[2] !== 0 && !/(vecs|\wbin)$/i.test(path),
  fileName: /\.(pkl|pickle)$/i,
  open(path: string, options: SourceOptions): VectorSource {
    const file = fileAt(path);
    const head = file.read(0, Math.min(40, file.size)).toString('latin1');
    if (head.includes(MEGATRON_KEY)) {
      return sourceOfRows(path, 'megatron', () =>
        streamed(file, (stack) => stack.length === 3 && stack[1] === MEGATRON_KEY),
      );
    }
    if (ROOT_LIST.test(head)) return sourceOfRows(path, 'pickle', () => streamed(file, (stack) => stack.length === 1));
    return appendedTensors(path, file) ?? openWhole(path, 'pickle', options);
  },
};

function streamed(file: ByteSource, picks: (stack: readonly unknown[]) => boolean): Iterable<Rows> {
  return streamPickle(file, picks, { constructors: TORCH_CONSTRUCTORS });
}

function openWhole(path: string, format: string, options: SourceOptions): VectorSource {
  const root = decodeTorch(fileAt(path), { lazy: true });
  if (Array.isArray(root)) {
    const matrix = root.findIndex((item) => isArray(item) && item.shape.length === 2);
    const other = root[1 - matrix];
    const isPair = root.length === 2 && matrix >= 0 && !(isArray(other) && other.shape.length > 1);
    if (!isPair) return sourceOfRows(path, format, () => [{ values: root }]);
    return sourceOfArrays(path, format, [...arraysIn(root[matrix], 'vectors'), ...arraysIn(other, 'ids')], options);
  }
  const byId = root instanceof Map ? (root.get(options.column ?? MEGATRON_KEY) ?? root) : root;
  if (byId instanceof Map && isVector(byId.values().next().value) && byId.values().every(isVector)) {
    const others = root instanceof Map && root !== byId ? [...root].filter(([, value]) => value !== byId) : [];
    const unread = others.flatMap(([key]) => (typeof key === 'string' ? [key] : []));
    return { ...sourceOfRows(path, format, () => [{ keys: [...byId.keys()], values: [...byId.values()] }]), unread };
  }
  return sourceOfArrays(path, format, [...arraysIn(root, '')], options);
}

function isVector(value: unknown): boolean {
  return isArray(value) ? value.shape.length === 1 : Array.isArray(value) && typeof value[0] === 'number';
}

/** Those of nested dicts have dotted names. */
function* arraysIn(value: PickleValue, name: string, level = 0): Generator<NamedArray> {
  if (value instanceof StoredArray) yield namedStoredArray(name, value);
  else if (Array.isArray(value) || isObjectArray(value)) {
    yield {
      name,
      dtype: 'list',
      shape: Array.isArray(value) ? [value.length] : value.shape,
      ids: () => idsOfValue(value),
    };
  } else if (value instanceof Map && level < DICT_LEVELS) {
    for (const [key, item] of value) {
      if (typeof key !== 'object') yield* arraysIn(item, name ? `${name}.${key}` : String(key), level + 1);
    }
  }
}

/** DPR's rows are tuples that start with an id and end with the vector. */
function splitRow({ keys, values }: Rows, index: number): { id?: unknown; vector: unknown } {
  const value = values[index];
  if (keys) return { id: keys[index], vector: value };
  const vector = Array.isArray(value) ? value.slice(1).findLast((item) => isArray(item) || isVector(item)) : undefined;
  return vector ? { id: (value as PickleValue[])[0], vector } : { vector: value };
}

function sourceOfRows(path: string, format: string, groups: () => Iterable<Rows>): VectorSource {
  const [first] = groups();
  if (!first?.values.length) throw new BoxwoodError('empty-input', 'it holds no vectors');
  const { id: firstId, vector: firstVector } = splitRow(first, 0);
  if (!isArray(firstVector) && !isVector(firstVector))
    throw new BoxwoodError('unknown-format', 'its items are not vectors');
  const sample = arrayOfRow(firstVector);
  const [dtype, dim, hasIds] = [rowTypeOf(sample), elementCount(sample.shape), firstId !== undefined];

  function* blocks({ bad }: Reading): Generator<AnnotatedBlock> {
    const collected = new RowBlocks(dtype, dim);
    let row = 0;
    for (const group of groups()) {
      for (let index = 0; index < group.values.length; index++, row++) {
        const { id, vector } = splitRow(group, index);
        let key: string | undefined;
        try {
          if (hasIds) key = idText(id, row);
          collected.add(vector, key);
        } catch (error) {
          bad.report(error, { path, key, row });
          collected.addGap(hasIds);
        }
        if (collected.isFull) yield* collected.take();
      }
    }
    yield* collected.take();
  }

  return { path, format, dim, dtype, hasIds, blocks };
}
