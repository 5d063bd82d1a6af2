// Runs a task over every record of an LMDB, on all cores.
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { batchesOf, mapInWorkers } from '../../base/threads/pool.ts';
import type { Task } from '../../base/threads/tasks.ts';
import { KEYS_ENTRY } from '../../data/images/record.ts';
import { packKeys, type KeyTable, type PackedKeys } from '../../formats/text/key-table.ts';
import { LmdbReader, withLmdb } from '../../storage/lmdb/lmdb-reader.ts';
import type { FaultCode, Findings } from './problems.ts';
import type { TaskName } from './tasks.ts';

export const KEYS_PER_BATCH = { image: 64, text: 4096 };

export interface ScanOptions {
  threads?: number;
  /** The task whose needs are checked too. */
  for?: TaskName;
  /** Numbers the images of all the DBs, so that each key is held once. */
  imageKeys: KeyTable;
  /** Closes a table when the check ends. */
  own<Table extends { close(): void }>(table: Table): Table;
}

/** What a worker says of one record. `facts` is absent if the record is of no use. */
export interface Examined<Facts> {
  key: string;
  facts?: Facts;
  faults?: [FaultCode, string][];
}

export type Report = (code: FaultCode, detail: string) => void;

/** The keys of a DB's records, some thousands at a time. */
export async function* keyPieces(path: string, unit: 'image' | 'text', context: Context): AsyncGenerator<PackedKeys> {
  const lmdb = new LmdbReader(path);
  try {
    for (const keys of batchesOf(recordKeys(lmdb, unit), KEYS_PER_BATCH.text)) {
      yield packKeys(keys);
      await checkpoint(context);
    }
  } finally {
    lmdb.close();
  }
}

function* recordKeys(lmdb: LmdbReader, unit: 'image' | 'text'): Generator<string> {
  for (const entry of lmdb.entries()) {
    const key = entry.key.toString();
    if (unit === 'text' || key !== KEYS_ENTRY) yield key;
  }
}

/** The worker's side. `examine` must keep none of the value's bytes. */
export function examineEach<Facts>(
  path: string,
  examine: (value: Buffer, report: Report) => Facts | undefined,
): (keys: string[]) => Examined<Facts>[] {
  const examineOne = (lmdb: LmdbReader, key: string): Examined<Facts> => {
    const examined: Examined<Facts> = { key };
    const report: Report = (code, detail) => void (examined.faults ??= []).push([code, detail]);
    try {
      const value = lmdb.get(key);
      if (value) examined.facts = examine(value, report);
      else report('bad-record', 'its key is not UTF-8, or is out of order');
    } catch (thrown) {
      const { code, reason, place } = toBoxwoodError(thrown);
      if (code === 'io-error' || code === 'setup-failed' || code === 'out-of-memory') throw thrown;
      const fault = code === 'missing-field' || code === 'shape-mismatch' ? code : 'bad-record';
      report(fault, place.field ? `"${place.field}": ${reason}` : reason);
    }
    return examined;
  };
  return (keys) => withLmdb(path, (lmdb) => keys.map((key) => examineOne(lmdb, key)));
}

interface Scan<Facts> extends ScanOptions {
  unit: 'image' | 'text';
  findings: Findings;
  /** Gets the records' keys, and so gives each a row. */
  keys: KeyTable;
  records: { size: number; store(rows: Uint32Array, facts: (Facts | undefined)[]): void };
}

/** Stores each record's facts, in key order. The records' own faults go to `findings`. */
export async function scanRecords<Setup, Facts>(
  task: Task<Setup, string[], Examined<Facts>[]>,
  setup: Setup,
  { unit, findings, threads, keys, records }: Scan<Facts>,
  context: Context,
): Promise<void> {
  const report = findings.reporter(unit, keys);
  await closing(new LmdbReader(findings.path), async (lmdb) => {
    const total = lmdb.entryCount - Number(unit === 'image' && lmdb.find(KEYS_ENTRY) !== undefined);
    const batches = batchesOf(recordKeys(lmdb, unit), KEYS_PER_BATCH[unit]);
    for await (const batch of mapInWorkers(task, setup, batches, { threads, signal: context.signal })) {
      const rows = keys.addAll(packKeys(batch.map(({ key }) => key)));
      records.store(
        rows,
        batch.map(({ facts }) => facts),
      );
      batch.forEach(({ faults }, index) => faults?.forEach(([code, detail]) => report(code, rows[index], detail)));
      context.progress({ stage: 'Checking', done: records.size, total, unit: `${unit}s` });
    }
  });
  if (records.size === 0) findings.add('empty-db', 'file', 'data.mdb', 'no entries');
}
