// What `inspect` says about a folder of graphlearn checkpoints, model_seq_N.ckpt.
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { isFolder, visibleEntries } from '../../base/files.ts';
import { counted, formatArrayType } from '../../base/wording.ts';
import type { KindReader, Description, InspectOptions } from '../../data/kind.ts';
import { arrayToJson, type ArrayJson } from '../../formats/arrays/array-values.ts';
import { StoredArray } from '../../formats/arrays/stored-array.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import type { PickleValue } from '../../formats/python/pickle.ts';
import { decodeTorch } from '../../formats/python/torch.ts';

const CHECKPOINT_NAME = /^model_seq_(\d+)\.ckpt$/;

export interface Checkpoint {
  seq: number;
  path: string;
  epoch?: number;
  hasOptimizer: boolean;
  tensors: { name: string; dtype: string; shape: number[] }[];
  /** Why it cannot be read. */
  error?: string;
}

export interface CheckpointsDescription extends Description {
  /** In numeric order. */
  checkpoints: Checkpoint[];
  /** The file with the largest number that can be read. */
  latest?: string;
}

function checkpointFiles(folder: string): { seq: number; path: string }[] {
  const names = visibleEntries(folder).filter((name) => CHECKPOINT_NAME.test(name));
  return names
    .map((name) => ({ seq: Number(CHECKPOINT_NAME.exec(name)?.[1]), path: join(folder, name) }))
    .sort((a, b) => a.seq - b.seq);
}

/** The tensors are read only if `use` asks for their bytes. */
function withCheckpoint<T>(
  path: string,
  use: (saved: Map<PickleValue, PickleValue>, tensors: Map<string, StoredArray>) => T,
): T {
  return withFile(path, (source) => {
    const saved = decodeTorch(source, { lazy: true });
    const state = saved instanceof Map ? saved.get('model_state_dict') : undefined;
    if (!(saved instanceof Map) || !(state instanceof Map))
      throw new BoxwoodError('missing-field', 'it has no "model_state_dict"');
    return use(
      saved,
      new Map([...state].flatMap(([name, value]) => (value instanceof StoredArray ? [[String(name), value]] : []))),
    );
  });
}

function readCheckpoint(file: { seq: number; path: string }): Checkpoint {
  try {
    return withCheckpoint(file.path, (saved, tensors) => ({
      ...file,
      epoch: Number(saved.get('epoch') ?? 0),
      hasOptimizer: saved.has('optimizer_state_dict'),
      tensors: Array.from(tensors, ([name, { dtype, shape }]) => ({ name, dtype, shape })),
    }));
  } catch (error) {
    return { ...file, hasOptimizer: false, tensors: [], error: toBoxwoodError(error).reason };
  }
}

function latestOf(checkpoints: Checkpoint[]): Checkpoint | undefined {
  return checkpoints.findLast(({ error }) => error === undefined);
}

export const checkpointsKind: KindReader = {
  matches: (path: string): boolean => isFolder(path) && checkpointFiles(path).length > 0,

  describe(path: string, _options: InspectOptions, context: Context): CheckpointsDescription {
    const checkpoints = checkpointFiles(path).map(readCheckpoint);
    const latest = latestOf(checkpoints);
    for (const { seq, path: file, error } of checkpoints) {
      if (error !== undefined && seq > (latest?.seq ?? -1))
        context.warn(`${file} is newer than any that can be read, but ${error}`);
    }
    const line = ({ seq, epoch, tensors, hasOptimizer, error }: Checkpoint): string =>
      `${seq}: ${error === undefined ? `epoch ${epoch}, ${counted(tensors.length, 'tensor')}${hasOptimizer ? ', optimiser state' : ''}` : `damaged (${error})`}`;
    const facts: [string, string][] = [
      ['Saved', checkpoints.map(line).join('\n')],
      ['Latest', latest?.path ?? 'none can be read'],
      ['Its tensors', latest?.tensors.map((tensor) => `${tensor.name} ${formatArrayType(tensor)}`).join('\n') ?? '–'],
    ];
    return {
      kind: 'checkpoints',
      title: 'Checkpoints',
      count: checkpoints.length,
      checkpoints,
      latest: latest?.path,
      facts,
    };
  },

  /** A key is the name of a tensor in the latest checkpoint. */
  record(path: string, key: string): ArrayJson {
    const latest = latestOf(checkpointFiles(path).map(readCheckpoint));
    const array =
      latest &&
      withCheckpoint(latest.path, (_, tensors) => tensors.has(key) && arrayToJson(tensors.get(key) as StoredArray));
    if (array) return array;
    throw new BoxwoodError('unknown-key', 'the latest checkpoint has no such tensor', { path, key });
  },
};
