// IVF indexes and their lists.
import { type FaissCursor, UnknownPart, requireSound } from './cursor.ts';
import { type Body, type Part, codeSize, codes, inner, kFactor } from './part.ts';
import { type AdditiveKind, additiveQuantiser, productQuantiser, scalarQuantiser } from './quantisers.ts';
import type { Blocks, ListPlace } from './row-parts.ts';

const HASHED_DIRECT_MAP = 2;

/** Returns the number of lists. */
function centroids(file: FaissCursor, part: Part): number {
  const [lists, probes] = [file.size(), file.size()];
  requireSound(lists > 0 && probes > 0, 'its number of lists');
  file.aside(() => inner(part, { count: lists }));
  return lists;
}

/** An IVF index. `rest` reads what follows its centroids, and is given a reader of its lists. */
export const inverted =
  (rest: (file: FaissCursor, part: Part, lists: (rows: ListRows) => void) => void): Body =>
  (file, part) => {
    const lists = centroids(file, part);
    const directMap = file.byte();
    requireSound(directMap <= HASHED_DIRECT_MAP && file.array(8) === (directMap === 1 ? part.count : 0), 'its id map');
    if (directMap === HASHED_DIRECT_MAP) file.array(16);
    if (directMap > 0) file.isInterwoven = true;
    rest(file, part, (rows) => requireSound(invertedLists(file, lists, rows) === part.count, 'the size of its lists'));
  };

/** The bytes of a row's code, or for fast-scan the shape of the blocks in which rows are packed. */
type ListRows = number | Blocks;

/** Returns how many rows they hold. */
function invertedLists(file: FaissCursor, lists: number, rows: ListRows): number {
  const tag = file.tag();
  if (tag === 'il00' || tag === 'ilod') file.isInterwoven = true;
  if (tag === 'il00') return 0;
  if (tag === 'ilod' && typeof rows === 'number') return onDiskLists(file, lists, rows);
  if (tag !== 'ilar' && tag !== 'ilbl') throw new UnknownPart();
  requireSound(file.size() === lists && (tag === 'ilar') === (typeof rows === 'number'), 'its lists');
  return typeof rows === 'number' ? plainLists(file, lists, rows) : packedLists(file, lists, rows);
}

function plainLists(file: FaissCursor, lists: number, codeBytes: number): number {
  codeSize(file, codeBytes);
  const [start, layout, numbers] = [file.offset, file.tag(), file.sizes()];
  // Where most lists are empty, only the others are named, each before its size.
  const named = layout === 'sprs' ? numbers.filter((_, place) => place % 2 === 0) : [];
  const sizes = layout === 'sprs' ? numbers.filter((_, place) => place % 2 === 1) : numbers;
  const inOrder = named.every((list, place) => list < lists && list > (named[place - 1] ?? -1));
  requireSound(inOrder && sizes.length === (layout === 'full' ? lists : named.length), 'its lists');
  const places = new Map<number, ListPlace>();
  for (const [place, size] of sizes.entries()) {
    const codesAt = file.offset;
    if (size > 0) places.set(named[place] ?? place, { size, codesAt, idsAt: codesAt + size * codeBytes });
    file.skip(size * codeBytes);
    file.skipIds(size);
  }
  file.rowParts.push({ kind: 'lists', start, end: file.offset, lists, places, code: codeBytes });
  return sizes.reduce((sum, size) => sum + size, 0);
}

function onDiskLists(file: FaissCursor, lists: number, codeBytes: number): number {
  requireSound(file.size() === lists, 'its lists');
  codeSize(file, codeBytes);
  requireSound(file.size() === lists, 'its lists');
  let total = 0;
  let reach = 0;
  for (let list = 0; list < lists; list++) {
    const [size, capacity, offset] = [file.size(), file.size(), file.size()];
    requireSound(size <= capacity, 'its lists');
    total += size;
    if (size > 0) reach = Math.max(reach, offset + capacity * (codeBytes + 8));
  }
  file.array(16); // Free slots.
  const { text: path, start, end } = file.text();
  const bytes = file.size();
  requireSound(reach <= bytes, 'its lists');
  file.listsFile = { path, bytes, start, end };
  return total;
}

function packedLists(file: FaissCursor, lists: number, blocks: Blocks): number {
  file.skip(8);
  requireSound(file.size() === blocks.rows && file.size() === blocks.bytes, 'its blocks');
  let total = 0;
  const [start, places] = [file.offset, new Map<number, ListPlace>()];
  for (let list = 0; list < lists; list++) {
    const [idsAt, size] = [file.offset + 8, file.array(8)];
    if (size > 0) places.set(list, { size, idsAt, codesAt: file.offset + 8 });
    packedCodes(file, size, blocks);
    total += size;
  }
  file.rowParts.push({ kind: 'lists', start, end: file.offset, lists, places, code: blocks });
  return total;
}

export function packedCodes(file: FaissCursor, count: number, { rows, bytes }: Blocks): void {
  requireSound(file.array(1) === Math.ceil(count / rows) * bytes, 'the length of its codes');
}

export const invertedAdditive = (kind: AdditiveKind): Body =>
  inverted((file, part, lists) => {
    const codeBytes = file.size();
    requireSound(additiveQuantiser(file, part, kind).codeBytes === codeBytes, 'its code size');
    file.flag();
    file.skip(4);
    lists(codeBytes);
  });

export const invertedScalar = (hasResidualFlag: boolean): Body =>
  inverted((file, part, lists) => {
    const codeBytes = scalarQuantiser(file, part);
    codeSize(file, codeBytes);
    if (hasResidualFlag) file.flag();
    lists(codeBytes);
  });

export const invertedProduct = (isRefined: boolean): Body =>
  inverted((file, part, lists) => {
    file.flag();
    const codeBytes = file.size();
    requireSound(productQuantiser(file, part).codeBytes === codeBytes, 'its code size');
    lists(codeBytes);
    if (!isRefined) return;
    // Its second codes are found by id.
    file.isInterwoven = true;
    codes(file, part, productQuantiser(file, part).codeBytes);
    kFactor(file);
  });

/** Its lists hold fewer rows than it counts, so only its start is checked. */
export const deduplicating = inverted((file) => {
  file.array(8);
  throw new UnknownPart();
});

export const earlyInverted: Body = (file, part) => {
  const lists = centroids(file, part);
  let ids = 0;
  for (let list = 0; list < lists; list++) ids += file.array(8);
  requireSound(ids === part.count, 'the size of its lists');
  throw new UnknownPart();
};
