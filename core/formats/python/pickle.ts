// Reads Python pickles as data. Only an allow-list of types is built, and nothing is run.
import { BoxwoodError } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { byteLengthOf } from '../arrays/ndarray.ts';
import { readNpyHeader } from '../arrays/npy.ts';
import { StoredArray } from '../arrays/stored-array.ts';
import { memorySource, type ByteSource } from '../bytes/byte-source.ts';
import { PickleMachine, type PickleOptions, type Streamed } from './pickle-machine.ts';
import type { ObjectArray, PickleValue } from './pickle-values.ts';

export type { ObjectArray, PickleOptions, PickleValue };

const MAX_DEPTH = 200;
/** Values are counted as a tree, so that a few shared lists cannot stand for billions. */
const MAX_VALUES = 2 ** 27;
const VALUES_PER_BYTE = 16;
const VALUES_IN_ANY_FILE = 2 ** 20;
/** Arrays may share or repeat their data, so those that are read at once may take more than their file. */
const ARRAY_BYTES_PER_BYTE = 1024;
const ARRAY_BYTES_IN_ANY_FILE = 2 ** 28;

/** Protocols 0 and 1 have no mark, so only their lists, dicts and tuples are told. */
export function isPickle(head: Uint8Array): boolean {
  if (head[0] === 0x80) return head[1] >= 2 && head[1] <= 5;
  return /^(\([dl]p[01]\n|[\]}]q[^\n]|cnumpy\.)/.test(Buffer.from(head.subarray(0, 8)).toString('latin1'));
}

export function isObjectArray(value: unknown): value is ObjectArray {
  return typeof value === 'object' && value !== null && 'items' in value;
}

/** The first pickle in `input`. */
export function decodePickle(input: Uint8Array | ByteSource, options: PickleOptions = {}): PickleValue {
  const source = input instanceof Uint8Array ? memorySource(input) : input;
  return settle(runPickle(source, 0, options).value, source, options.lazy);
}

/** Pickles laid end to end. */
export function* decodePickles(source: ByteSource, options: PickleOptions = {}): Generator<PickleValue> {
  for (let offset = 0; offset < source.size;) {
    const { value, end } = runPickle(source, offset, options);
    offset = end;
    yield settle(value, source, options.lazy);
  }
}

/** An .npy of type `|O`. What `np.save` was given, such as a dict, comes back itself; other shapes as an `ObjectArray`. */
export function decodeObjectNpy(bytes: Uint8Array, options: PickleOptions = {}): PickleValue {
  const value = decodePickle(bytes.subarray(readNpyHeader(memorySource(bytes)).dataOffset), options);
  return isObjectArray(value) && value.shape.length === 0 ? value.items[0] : value;
}

/** The items of one list or dict, in groups and without keeping them. */
export function* streamPickle(
  source: ByteSource,
  streamed: Streamed,
  options: PickleOptions = {},
): Generator<{ keys?: PickleValue[]; values: PickleValue[] }> {
  const machine = new PickleMachine(source, 0, options, streamed);
  for (let group = machine.run(); group; group = machine.run()) {
    const items = settle(group.items, source, true) as PickleValue[];
    if (!group.ofDict) yield { values: items };
    else yield { keys: items.filter((_, at) => at % 2 === 0), values: items.filter((_, at) => at % 2 === 1) };
  }
}

/** One pickle, whose value has still to go through `settle`. */
export function runPickle(source: ByteSource, offset: number, options: PickleOptions): { value: unknown; end: number } {
  const machine = new PickleMachine(source, offset, options);
  machine.run();
  return { value: machine.result?.value, end: machine.tokens.position };
}

/** Refuses what a caller could not walk, and reads the arrays unless `lazy`. */
export function settle(root: unknown, { size }: ByteSource, lazy = false): PickleValue {
  const mostValues = Math.min(MAX_VALUES, VALUES_IN_ANY_FILE + VALUES_PER_BYTE * size);
  const arrays = new Set<StoredArray>();
  let seen = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++seen > mostValues) {
      throw new BoxwoodError('limit-exceeded', `the pickle holds more than ${formatCount(mostValues)} values`);
    }
    if (typeof value !== 'object' || value === null) return;
    if (depth > MAX_DEPTH) {
      throw new BoxwoodError('limit-exceeded', `the pickle contains itself, or nests deeper than ${MAX_DEPTH} levels`);
    }
    if (value instanceof StoredArray) return void (lazy || arrays.add(value));
    if (value instanceof Map) for (const key of value.keys()) visit(key, depth + 1);
    if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
      for (const item of value.values()) visit(item, depth + 1);
    } else if (isObjectArray(value)) visit(value.items, depth);
  };
  visit(root, 0);
  const bytes = arrays.values().reduce((sum, { dtype, shape }) => sum + byteLengthOf(dtype, shape), 0);
  if (bytes > ARRAY_BYTES_IN_ANY_FILE + ARRAY_BYTES_PER_BYTE * size) {
    throw new BoxwoodError('limit-exceeded', `its arrays repeat ${formatBytes(size)} to ${formatBytes(bytes)}`);
  }
  for (const array of arrays) array.load();
  return root as PickleValue;
}
