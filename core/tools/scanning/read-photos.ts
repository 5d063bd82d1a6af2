// Brings the cache up to date for one dataset's photos, and finds each photo's file and picture in it.
import { join, posix } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { mapInWorkers } from '../../base/threads/pool.ts';
import { counted } from '../../base/wording.ts';
import { requireContainer } from '../../data/datasets/containers.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { isSequential, type MemberReader } from '../../data/datasets/member-reader.ts';
import type { Container, Member } from '../../data/datasets/sample.ts';
import { changeStampOf, examineFiles, readOrProblem, type ExaminedFile, type FileJob } from './examine-files.ts';
import { PhotoTable } from './photo-table.ts';
import type { ScanCache } from './scan-cache.ts';

const FILES_IN_BATCH = 32;
const BYTES_IN_BATCH = 2 << 20;
/** A folder that has lost all of this many photos is more likely an unmounted disk. */
const FEWEST_LOST_TOGETHER = 5;

export interface Scanning {
  cache: ScanCache;
  context: Context;
  threads: number | undefined;
  lock: Int32Array;
}

export interface PhotoSource {
  dataset: Dataset;
  /** Keeps its files apart from another dataset's in the cache. */
  prefix: string;
  /** 1 for each sample whose photos are to be read. The others keep what is known of them. */
  chosen?: Uint8Array;
}

interface Place {
  container: Container;
  /** Null for a folder. */
  stamp: string | null;
}

export async function readPhotos(source: PhotoSource, scanning: Scanning): Promise<PhotoTable> {
  const { dataset } = source;
  const { cache, context, threads, lock } = scanning;
  const places = new Map(dataset.containers.map((container) => [container.number, placeOf(dataset, container)]));
  const table = new PhotoTable(dataset);
  const reader = dataset.memberReader();
  const stage = source.prefix ? 'Reading the other dataset' : 'Reading photos';
  let done = 0;
  const advance = (photos: number): void =>
    context.progress({ stage, done: (done += photos), total: table.files.length, unit: 'photos' });
  try {
    const jobs = batched(jobsOf(source, table, places, reader, scanning, advance));
    const setup = { dataset: dataset.folder, containers: dataset.containers, lock };
    const save = saverOf(cache);
    for await (const results of mapInWorkers(examineFiles, setup, jobs, { threads, signal: context.signal })) {
      for (const result of results) if (result) save(result);
      table.examined += results.filter((result) => result?.picture).length;
      advance(results.length);
      cache.commitIfDue();
    }
  } finally {
    reader.close();
  }
  cache.commit();
  return table;
}

function placeOf(dataset: Dataset, container: Container): Place {
  const path = requireContainer(dataset.folder, container);
  if (container.kind !== 'folder') return { container, stamp: changeStampOf(path) };
  const names = dataset.db.prepare<[number], string>('SELECT name FROM photos WHERE container = ? AND size NOT NULL');
  let lost = 0;
  for (const name of names.pluck().iterate(container.number)) {
    if (isFile(join(path, name))) return { container, stamp: null };
    lost++;
  }
  if (lost < FEWEST_LOST_TOGETHER) return { container, stamp: null };
  const reason = `the dataset ${dataset.folder} has ${counted(lost, 'photo')} here, and all of them are gone`;
  const hint = 'Is its disk mounted? If they have moved, say where to with "boxwood dataset relink".';
  throw new BoxwoodError('not-found', reason, { path }, { hint });
}

/** One job for each file that may have changed, however many samples share it. */
async function* jobsOf(
  { prefix, chosen }: PhotoSource,
  table: PhotoTable,
  places: ReadonlyMap<number, Place>,
  reader: MemberReader,
  { cache, context }: Scanning,
  advance: (photos: number) => void,
): AsyncGenerator<FileJob> {
  const find = cache.db.prepare<[string], [number, string | null]>('SELECT number, stamp FROM files WHERE place = ?');
  const add = cache.db.prepare('INSERT INTO files (place) VALUES (?)');
  const isSeen = new Uint8Array(cache.count('files') + table.files.length);
  for (const { slot, row, member } of table.members()) {
    const place = member.container === undefined ? undefined : places.get(member.container);
    const key = prefix + keyOf(member);
    const [file, stamp] = find.raw().get(key) ?? [Number(add.run(key).lastInsertRowid), null];
    table.files[slot] = file;
    const isWanted = !isSeen[file] && chosen?.[row] !== 0;
    isSeen[file] ||= Number(isWanted);
    if (!isWanted || (stamp !== null && stamp === place?.stamp)) {
      advance(1);
      if (slot % 1024 === 0) await checkpoint(context);
      continue;
    }
    const isInFolder = place?.container.kind === 'folder';
    const isReadHere = place !== undefined && isSequential(place.container.kind);
    const content = isReadHere ? await readOrProblem(reader, member, false) : undefined;
    // A copy, since a view would take its whole row group along to the worker.
    const own = typeof content === 'object' ? new Uint8Array(content) : content;
    yield { file, member, isInFolder, stamp: isInFolder ? stamp : (place?.stamp ?? null), content: own };
  }
}

function keyOf({ container, name, field, offset, item }: Member): string {
  if (container === undefined) return `/${name}`;
  return offset === undefined ? `${container}/${posix.normalize(name)}` : [container, offset, item, field].join();
}

async function* batched(jobs: AsyncIterable<FileJob>): AsyncGenerator<FileJob[]> {
  let batch: FileJob[] = [];
  let bytes = 0;
  for await (const job of jobs) {
    bytes += job.member.size ?? 0;
    if (batch.push(job) < FILES_IN_BATCH && bytes < BYTES_IN_BATCH) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

function saverOf({ db }: ScanCache): (result: ExaminedFile) => void {
  const find = db.prepare<[Uint8Array], number>('SELECT number FROM pictures WHERE sha256 = ?').pluck();
  const add = db.prepare('INSERT INTO pictures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)');
  const update = db.prepare('UPDATE files SET stamp = ?, size = ?, picture = ?, problem = ? WHERE number = ?');
  return ({ file, stamp, size, problem, picture }) => {
    let number: number | bigint | undefined;
    if (picture) {
      const { sha256, format, width, height, step, hash, thumbnail } = picture;
      number =
        find.get(sha256) ??
        add.run(sha256, format, width, height, size, step, picture.problem, hash, thumbnail).lastInsertRowid;
    }
    update.run(stamp, size, number, problem, file);
  };
}
