// Adds rows to a FAISS file and takes rows out of it, in one sequential copy. No code is decoded and the index is never
// in memory, so this also serves the types from which FAISS itself cannot remove: fast-scan and refined ones.
import { asBuffer, type ByteSource, type Stretch } from '../bytes/byte-source.ts';
import { encodeFaissHeader, readFaissHeader } from './faiss-file.ts';
import type { BackendMetric } from './metric.ts';
import type { Blocks, ListPlace, RowPart } from './structure/row-parts.ts';
import { rowPartsOf } from './structure/walk.ts';

const CHUNK_BYTES = 4 << 20;
const ROWS_AT_ONCE = 1 << 16;
/** Lets whoever reads the pieces see a cancel during long work that gives no bytes. */
const PAUSE = new Uint8Array();

type Part<Kind> = Extract<RowPart, { kind: Kind }>;
type Pieces = Generator<Uint8Array | Stretch>;

/** A slot is a row's number or, where inverted lists hold the labels, its place in the lists taken end to end. */
export interface RowFile {
  file: ByteSource;
  count: number;
  /** Without the id map. */
  parts: RowPart[];
  idMap?: RowPart;
  labelledLists?: Part<'lists'>;
}

/** Rows for the new file. Both arrays go by slot. */
export interface Side extends RowFile {
  labels: BigInt64Array;
  /** Absent for all. */
  isKept?: Uint8Array;
}

interface Placed extends Side {
  /** The new number of a kept row. */
  rowOf(slot: number): number;
}

/** Undefined where rows depend on each other, as in a graph. */
export function openRowFile(file: ByteSource): RowFile | undefined {
  const { tag, count, metric } = readFaissHeader(file);
  const all = rowPartsOf(file);
  const idMap = tag.startsWith('IxM') ? all?.at(-1) : undefined;
  const parts = all?.filter((part) => part !== idMap);
  if (!parts || metric === 'other' || parts.some(({ kind }) => kind === 'ids')) return undefined;
  const [first, ...others] = parts.filter(({ kind }) => kind !== 'count');
  const labelledLists = !idMap && others.length === 0 && first.kind === 'lists' ? first : undefined;
  return { file, count, parts, idMap, labelledLists };
}

/** The labels by slot, a piece at a time. */
export function* labelPieces({ file, count, idMap, labelledLists }: RowFile): Generator<BigInt64Array> {
  for (const { idsAt, size } of labelledLists?.places.values() ?? [{ idsAt: idMap && idMap.start + 8, size: count }]) {
    for (let start = 0; start < size; start += ROWS_AT_ONCE) {
      const length = Math.min(ROWS_AT_ONCE, size - start);
      yield idsAt === undefined
        ? new BigInt64Array(length).map((_, row) => BigInt(start + row))
        : integersAt(file, idsAt + start * 8, length);
    }
  }
}

/** The trained index without its rows. */
export function emptied(rows: RowFile): Pieces {
  const parts = rows.parts.map((part) => (part.kind === 'lists' ? { ...part, places: new Map() } : part));
  return spliced([{ ...rows, parts, count: 0, labels: new BigInt64Array() }]);
}

/** The first side's file with the kept rows of all sides, which share its training. The bytes are what FAISS writes. */
export function* spliced(given: Side[]): Pieces {
  const [{ file, parts, idMap, labelledLists }] = given;
  const sides: Placed[] = [];
  let total = 0;
  let isNumbered = !idMap && !labelledLists;
  for (const side of given) {
    const [first, rows] = [total, side.isKept && new Uint32Array(side.count)];
    if (!rows && !isNumbered) total += side.count;
    for (let slot = total - first; slot < side.count; slot++) {
      if (slot % ROWS_AT_ONCE === 0) yield PAUSE;
      if (side.isKept?.[slot] === 0) continue;
      if (rows) rows[slot] = total;
      isNumbered &&= Number(side.labels[slot]) === total;
      total++;
    }
    sides.push({ ...side, rowOf: (slot) => rows?.[slot] ?? first + slot });
  }
  const needsMap = !labelledLists && !isNumbered;
  if (needsMap && !idMap) {
    const { dim, metric } = readFaissHeader(file);
    yield encodeFaissHeader('IxM2', dim, total, metric as BackendMetric);
  }
  // An exact side may have an id map that the first lacks, and so one count more.
  const holders = (side: Side): RowPart[] => side.parts.filter(({ kind }) => kind !== 'count');
  let offset = 0;
  for (const part of parts) {
    yield* keptRows(file, offset, part.start - offset, 1);
    offset = part.end;
    const place = holders(given[0]).indexOf(part);
    const own = sides.map((side) => holders(side)[place]);
    if (part.kind === 'count') yield sizes([Math.ceil(total / part.multiple) * part.multiple]);
    if (part.kind === 'lists') yield* joinedLists(sides, own as Part<'lists'>[]);
    if (part.kind === 'blocks') {
      const runs = sides.map(({ file, count, isKept }, at) => ({
        file,
        size: count,
        isKept,
        codesAt: own[at].start + 8,
      }));
      yield* repacked(runs, total, part.blocks);
    }
    if (part.kind !== 'array') continue;
    yield sizes([(total * part.rowBytes) / part.elementBytes]);
    for (const [at, { file, count, isKept }] of sides.entries())
      yield* keptRows(file, own[at].start + 8, count, part.rowBytes, isKept);
  }
  yield* keptRows(file, offset, (idMap?.start ?? file.size) - offset, 1);
  if (!needsMap) return;
  yield sizes([total]);
  for (const { labels, isKept } of sides) {
    const bytes = asBuffer(labels);
    const read = (start: number, length: number): Buffer => Buffer.from(bytes.subarray(start, start + length));
    yield* isKept ? keptRows({ size: bytes.length, read }, 0, labels.length, 8, isKept) : [bytes];
  }
}

/** Rows that lie together in a file. */
interface Run extends Pick<ListPlace, 'size' | 'codesAt'> {
  file: ByteSource;
  isKept?: Uint8Array;
}

function* joinedLists(sides: Placed[], parts: Part<'lists'>[]): Pieces {
  const [{ lists, code }] = parts;
  const joined = new Map<number, { runs: Run[]; ids: BigInt64Array[]; size: number }>();
  for (const [at, side] of sides.entries()) {
    let firstSlot = 0;
    for (const [list, { size, codesAt, idsAt }] of parts[at].places) {
      const [slots, start] = [side.labelledLists ? undefined : integersAt(side.file, idsAt, size), firstSlot];
      firstSlot += size;
      const isKept =
        side.isKept &&
        (slots
          ? Uint8Array.from(slots, (slot) => side.isKept?.[Number(slot)] ?? 0)
          : side.isKept.subarray(start, firstSlot));
      const all = slots?.map((slot) => BigInt(side.rowOf(Number(slot)))) ?? side.labels.subarray(start, firstSlot);
      const ids = isKept?.includes(0) ? all.filter((_, row) => isKept[row]) : all;
      yield PAUSE;
      if (ids.length === 0) continue;
      const entry = joined.get(list) ?? { runs: [], ids: [], size: 0 };
      entry.runs.push({ file: side.file, size, codesAt, isKept: ids === all ? undefined : isKept });
      entry.ids.push(ids);
      entry.size += ids.length;
      joined.set(list, entry);
    }
  }
  const filled = [...joined].sort(([a], [b]) => a - b);
  if (typeof code !== 'number') {
    for (let list = 0; list < lists; list++) {
      const { runs = [], ids = [], size = 0 } = joined.get(list) ?? {};
      yield sizes([size]);
      yield* ids.map(asBuffer);
      yield* repacked(runs, size, code);
    }
    return;
  }
  const isFull = filled.length > Math.floor(lists / 2);
  const numbers = isFull
    ? Array.from({ length: lists }, (_, list) => joined.get(list)?.size ?? 0)
    : filled.flatMap(([list, { size }]) => [list, size]);
  yield Buffer.concat([Buffer.from(isFull ? 'full' : 'sprs'), sizes([numbers.length]), sizes(numbers)]);
  for (const [, { runs, ids }] of filled) {
    for (const { file, codesAt, size, isKept } of runs) yield* keptRows(file, codesAt, size, code, isKept);
    yield* ids.map(asBuffer);
  }
}

/**
 * A block has `rows` bytes for each pair of pieces. Of those, 32 rows share 16 bytes for each piece: rows 0, 8, 1, 9, …
 * in the low halves, and rows 16, 24, 17, … in the high ones.
 */
function* repacked(runs: Run[], total: number, { rows, bytes }: Blocks): Pieces {
  const byteOf = (row: number): number =>
    Math.floor(row / rows) * bytes + ((row % rows) & ~31) + (row & 7) * 2 + ((row >> 3) & 1);
  const length = Math.ceil(total / rows) * bytes;
  yield sizes([length]);
  // Whole blocks at the start stay as they are.
  const [first] = runs;
  const gap = first?.isKept?.indexOf(0) ?? -1;
  const whole = Math.floor((gap < 0 ? (first?.size ?? 0) : gap) / rows);
  if (whole > 0) yield* keptRows(first.file, first.codesAt, whole, bytes);
  const packed = new Uint8Array(length - whole * bytes);
  let next = 0;
  for (const run of runs) {
    for (let block = run === first ? whole : 0; block * rows < run.size; block++) {
      const codes = run.file.read(run.codesAt + block * bytes, bytes);
      for (let row = 0; row < Math.min(rows, run.size - block * rows); row++) {
        if (run.isKept?.[block * rows + row] === 0) continue;
        const [from, to, down, up] = [byteOf(row), byteOf(next), (row & 16) >> 2, (next++ & 16) >> 2];
        for (let pair = 0; pair < bytes; pair += rows) {
          packed[to + pair] |= ((codes[from + pair] >> down) & 15) << up;
          packed[to + pair + 16] |= ((codes[from + pair + 16] >> down) & 15) << up;
        }
      }
      if (block % 1024 === 1023) yield PAUSE;
    }
  }
  yield packed;
}

function* keptRows(file: ByteSource, offset: number, count: number, rowBytes: number, isKept?: Uint8Array): Pieces {
  if (!isKept) return yield { file, offset, length: count * rowBytes };
  const step = Math.ceil(CHUNK_BYTES / rowBytes);
  for (let start = 0; start < count; start += step) {
    const length = Math.min(step, count - start);
    const bytes = file.read(offset + start * rowBytes, length * rowBytes);
    const marks = isKept.subarray(start, start + length);
    let filled = 0;
    for (let row = marks.indexOf(1); row >= 0;) {
      const gap = marks.indexOf(0, row);
      const end = gap < 0 ? length : gap;
      bytes.copyWithin(filled, row * rowBytes, end * rowBytes);
      filled += (end - row) * rowBytes;
      row = marks.indexOf(1, end);
    }
    yield bytes.subarray(0, filled);
  }
}

function integersAt(file: ByteSource, offset: number, count: number): BigInt64Array {
  return new BigInt64Array(new Uint8Array(file.read(offset, count * 8)).buffer);
}

function sizes(values: number[]): Buffer {
  return asBuffer(BigUint64Array.from(values, BigInt));
}
