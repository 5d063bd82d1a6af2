// Finds near copies: by hash, then by thumbnail, then by a close look at the few that are left.
import { createHash } from 'node:crypto';
import { checkpoint } from '../../base/context.ts';
import type { DisjointSets } from '../../base/disjoint-sets.ts';
import { mapInWorkers } from '../../base/threads/pool.ts';
import { isSequential } from '../../data/datasets/member-reader.ts';
import type { Member } from '../../data/datasets/sample.ts';
import { candidateSets } from './candidates.ts';
import type { Findings } from './findings.ts';
import type { PhotoTable } from './photo-table.ts';
import type { Scanning } from './read-photos.ts';
import { areAlike, HASH_BYTES } from './sketch.ts';
import { sortOut, type Candidate } from './sort-out.ts';
import { Spool, type Spooled } from './spool.ts';

/** A larger group is cut into parts, between which copies are missed. */
const LARGEST_GROUP = 20_000;

/** The different decoded pictures of one or two datasets. An entry is a place in these lists. */
interface Entries {
  tables: PhotoTable[];
  pictures: Uint32Array;
  /** The first photo that holds each. */
  slots: Uint32Array;
  /** The entries from here on are the second dataset's. */
  firstCount: number;
}

/**
 * For each picture, the one that it is a copy of, or itself. With one table, that is the best of its group. With two,
 * the second's pictures are matched to the first's.
 */
export async function matchPictures(
  tables: PhotoTable[],
  findings: Findings,
  scanning: Scanning,
): Promise<Uint32Array> {
  const { cache, context } = scanning;
  const entries = entriesOf(tables, findings);
  const { pictures } = entries;
  const column = (name: string): ((entry: number) => Buffer) => {
    const statement = cache.db.prepare<[number], Buffer>(`SELECT ${name} FROM pictures WHERE number = ?`).pluck();
    return (entry) => statement.get(pictures[entry]) ?? Buffer.alloc(0);
  };
  const [hashOf, thumbnailOf, digestOf] = ['hash', 'thumbnail', 'sha256'].map(column);

  const hashes = new Uint8Array(pictures.length * HASH_BYTES);
  for (let entry = 0; entry < pictures.length; entry++) {
    if (entry % 4096 === 0) await checkpoint(context);
    hashes.set(hashOf(entry).subarray(0, HASH_BYTES), entry * HASH_BYTES);
  }
  const sets = await candidateSets(hashes, (a, b) => areAlike(thumbnailOf(a), thumbnailOf(b)), context);

  const originalOf = new Uint32Array(findings.width.length).map((_, picture) => picture);
  const accept = (group: Uint32Array, answer: number[]): void =>
    group.forEach((entry, index) => (originalOf[pictures[entry]] = pictures[group[answer[index]]]));
  const questionOf = (group: Uint32Array): Buffer => {
    const hash = createHash('sha256');
    for (const entry of group) hash.update(digestOf(entry)).update(String(sourceOf(entries, entry)));
    return hash.digest();
  };
  const recall = cache.db.prepare<[Buffer], string>('SELECT answer FROM looks WHERE question = ?').pluck();
  const remember = cache.db.prepare('INSERT OR REPLACE INTO looks VALUES (?, ?)');
  const open: Uint32Array[] = [];
  for (const group of groupsOf(sets, entries, findings)) {
    await checkpoint(context);
    const answer = recall.get(questionOf(group));
    if (answer === undefined) open.push(group);
    else accept(group, answer.split(',').map(Number));
  }
  let next = 0;
  for await (const answer of lookClosely(open, entries, findings, scanning)) {
    remember.run(questionOf(open[next]), answer.join());
    accept(open[next++], answer);
    context.progress({ stage: 'Comparing near copies', done: next, total: open.length, unit: 'groups' });
    cache.commitIfDue();
  }
  cache.commit();
  return originalOf;
}

function entriesOf(tables: PhotoTable[], { pictureOf, isDecoded }: Findings): Entries {
  const isWanted = isDecoded.slice();
  const [pictures, slots] = [new Uint32Array(isWanted.length), new Uint32Array(isWanted.length)];
  let count = 0;
  const ends = tables.map(({ files }) => {
    files.forEach((file, slot) => {
      if (!isWanted[pictureOf[file]]) return;
      isWanted[pictureOf[file]] = 0;
      pictures[count] = pictureOf[file];
      slots[count++] = slot;
    });
    return count;
  });
  return { tables, pictures: pictures.subarray(0, count), slots, firstCount: ends[0] };
}

function sourceOf({ firstCount }: Entries, entry: number): number {
  return Number(entry >= firstCount);
}

/** Each has the first dataset's entries first, and then the best first. */
function* groupsOf(sets: DisjointSets, entries: Entries, findings: Findings): Generator<Uint32Array> {
  const { pictures, tables } = entries;
  const isJoined = new Uint8Array(pictures.length);
  const roots = pictures.map((_, entry) => sets.find(entry));
  roots.forEach((root, entry) => root !== entry && (isJoined[root] = isJoined[entry] = 1));
  const joined = new Uint32Array(isJoined.reduce((sum, one) => sum + one, 0));
  for (let entry = 0, place = 0; entry < pictures.length; entry++) if (isJoined[entry]) joined[place++] = entry;
  const source = (entry: number): number => sourceOf(entries, entry);
  joined.sort((a, b) => roots[a] - roots[b] || source(a) - source(b) || findings.compare(pictures[a], pictures[b]));
  for (let start = 0, end = 0; start < joined.length; start = end) {
    while (end < joined.length && roots[joined[end]] === roots[joined[start]]) end++;
    const group = joined.subarray(start, end);
    const leading = tables.length === 1 ? 0 : group.findIndex((entry) => source(entry) === 1);
    if (tables.length > 1 && leading < 1) continue;
    // Every part needs all of the first dataset's.
    for (let from = leading; from < group.length; from += LARGEST_GROUP) {
      yield Uint32Array.from([...group.subarray(0, leading), ...group.subarray(from, from + LARGEST_GROUP)]);
    }
  }
}

async function* lookClosely(
  groups: Uint32Array[],
  entries: Entries,
  { width, height, step, bytes }: Findings,
  { cache, context, threads, lock }: Scanning,
): AsyncGenerator<number[]> {
  const { tables, pictures, slots } = entries;
  const sources = tables.map(({ dataset }) => ({ dataset: dataset.folder, containers: dataset.containers }));
  const memberOf = (entry: number): Member => ({
    ...tables[sourceOf(entries, entry)].memberAt(slots[entry]),
    size: bytes[pictures[entry]],
  });
  const spool = new Spool(cache.folder);
  const readers = tables.map(({ dataset }) => dataset.memberReader());
  const cancelled = new Int32Array(new SharedArrayBuffer(4));
  const cancel = (): unknown => Atomics.store(cancelled, 0, 1);
  context.signal.addEventListener('abort', cancel);
  try {
    const sequential = sources.map(
      ({ containers }) => new Set(containers.flatMap(({ kind, number }) => (isSequential(kind) ? number : []))),
    );
    const offsets = new Float64Array(sequential.some(({ size }) => size > 0) ? pictures.length : 0).fill(NaN);
    for (const group of offsets.length > 0 ? groups : []) for (const entry of group) offsets[entry] = -1;
    for (let entry = 0; entry < offsets.length; entry++) {
      if (offsets[entry] !== -1) continue;
      await checkpoint(context);
      const [source, member] = [sourceOf(entries, entry), memberOf(entry)];
      if (sequential[source].has(member.container ?? -1))
        offsets[entry] = spool.add(await readers[source].read(member));
    }
    const candidateOf = (entry: number): Candidate => {
      const [source, picture] = [sourceOf(entries, entry), pictures[entry]];
      const spooled = (): Spooled => spool.placeOf(offsets[entry], bytes[picture]);
      return {
        source,
        place: offsets[entry] >= 0 ? spooled() : memberOf(entry),
        stored: { width: width[picture], height: height[picture] },
        step: step[picture],
        mayLead: source === 0,
        mayFollow: source === tables.length - 1,
      };
    };
    const items = groups.values().map((group) => Array.from(group, candidateOf));
    yield* mapInWorkers(sortOut, { sources, lock, cancelled }, items, { threads, signal: context.signal });
  } finally {
    context.signal.removeEventListener('abort', cancel);
    for (const closable of [spool, ...readers]) closable.close();
  }
}
