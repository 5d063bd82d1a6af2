// FAISS trusts its files: it allocates whatever a length claims, and searches parts that do not fit together. So a file
// is walked first, reading its sizes and skipping its values. What takes a pass over the values is in validate.h.
import { BoxwoodError } from '../../base/errors.ts';
import type { ByteSource } from '../../formats/byte-source.ts';
import { FaissCursor, requireSound, UnknownPart } from './cursor.ts';
import { additiveQuantiser, productQuantiser, scalarQuantiser, transform } from './quantisers.ts';
import type { AdditiveKind, Shape } from './quantisers.ts';

const DEEPEST_NESTING = 32;
/** No real index comes near these, and each sizes an allocation. */
const LARGEST = { kFactor: 1 << 16, neighbours: 1 << 12, blockRows: 1 << 12, beam: 1 << 16 };
const HASHED_DIRECT_MAP = 2;

interface Part extends Shape {
  count: number;
  metric: number;
  /** How many indexes it lies inside. */
  depth: number;
}

type Body = (file: FaissCursor, part: Part) => void;

/** Returns false if it met a type that it does not know, and left the rest to FAISS. */
export function requireSoundStructure(source: ByteSource): boolean {
  try {
    index(new FaissCursor(source), 0);
    return true;
  } catch (error) {
    if (error instanceof UnknownPart) return false;
    throw error;
  }
}

function index(file: FaissCursor, depth: number): Part {
  if (depth > DEEPEST_NESTING) throw new BoxwoodError('corrupt', 'the index is damaged: its parts nest without end');
  const tag = file.tag();
  if (!Object.hasOwn(BODIES, tag)) throw new UnknownPart();
  const [dim, count] = [file.int(), file.size()];
  file.skip(16);
  // A wrapper may not have heard that its index was trained.
  const [trained, metric] = [file.flag() || count > 0, file.int()];
  if (metric > 1) file.skip(4);
  requireSound(dim > 0 && metric >= 0, 'a header');
  const part = { dim, count, trained, metric, depth };
  BODIES[tag](file, part);
  return part;
}

/** An index inside `outer`, with its vectors. */
function inner(file: FaissCursor, outer: Part, expected: Partial<Part> = {}): void {
  const { dim, count } = { ...outer, ...expected };
  const part = index(file, outer.depth + 1);
  requireSound(part.dim === dim && (part.count === count || !outer.trained), 'the size of a part');
  requireSound(part.metric <= 1 || part.metric === outer.metric, 'its metric');
}

function codes(file: FaissCursor, { count }: Part, codeBytes: number): void {
  requireSound(file.array(1) === count * codeBytes, 'the length of its codes');
}

function codeSize(file: FaissCursor, expected: number): void {
  requireSound(file.size() === expected, 'its code size');
}

function kFactor(file: FaissCursor): void {
  const factor = file.float();
  requireSound(factor >= 1 && factor <= LARGEST.kFactor, 'its refinement factor');
}

const flat: Body = (file, { count, dim }) => requireSound(file.array(4) === count * dim, 'the length of its vectors');

const idMap: Body = (file, part) => {
  inner(file, part);
  requireSound(file.array(8) === part.count, 'its list of ids');
};

const transformed: Body = (file, part) => {
  let { dim } = part;
  for (let left = file.int(); left > 0; left--) dim = transform(file, { dim, trained: part.trained });
  inner(file, part, { dim });
};

const refined: Body = (file, part) => {
  inner(file, part);
  inner(file, part);
  kFactor(file);
};

const product: Body = (file, part) => {
  const { codeBytes, bits } = productQuantiser(file, part);
  codes(file, part, codeBytes);
  const searchType = file.int();
  requireSound(searchType === 0 || (searchType > 0 && searchType <= 5 && bits === 8), 'its way of searching');
  file.flag();
  file.skip(4);
};

const hashed: Body = (file, part) => {
  const [bits, rotates, hasThresholds] = [file.int(), file.flag(), file.flag()];
  const [thresholds, codeBytes] = [file.array(4), file.int()];
  const rotated = transform(file, { dim: part.dim, trained: rotates });
  const fits = rotated === bits && (rotates || bits <= part.dim) && codeBytes === Math.ceil(bits / 8);
  requireSound(fits && (!hasThresholds || !part.trained || thresholds === bits), 'its hashing');
  codes(file, part, codeBytes);
};

const multiIndex: Body = (file, part) => {
  const { pieces, bits } = productQuantiser(file, part);
  requireSound(!part.trained || part.count === 2 ** (pieces * bits), 'its number of lists');
};

const residualCentroids: Body = (file, part) => {
  const { bits } = additiveQuantiser(file, part, 'residual');
  requireSound(!part.trained || part.count === 2 ** bits, 'its number of lists');
  const beam = file.float();
  requireSound(beam < 0 || (beam >= 1 && beam <= LARGEST.beam), 'its beam');
};

const additive =
  (kind: AdditiveKind): Body =>
  (file, part) => {
    const { codeBytes } = additiveQuantiser(file, part, kind);
    codeSize(file, codeBytes);
    codes(file, part, codeBytes);
  };

const twoLayers: Body = (file, part) => {
  const coarse = index(file, part.depth + 1);
  const lists = file.size();
  requireSound(coarse.dim === part.dim && (coarse.count === lists || !part.trained), 'its number of lists');
  file.skip(1);
  const { codeBytes } = productQuantiser(file, part);
  const listBytes = Math.ceil(Math.log2(lists) / 8);
  for (const expected of [listBytes, codeBytes, listBytes + codeBytes]) codeSize(file, expected);
  codes(file, part, listBytes + codeBytes);
};

const layeredGraph: Body = (file, part) => {
  for (const elementBytes of [8, 4, 4, 8, 4]) file.array(elementBytes);
  file.skip(16);
  const beam = file.int();
  requireSound(beam >= 1 && beam <= LARGEST.beam, 'its graph');
  inner(file, part);
};

/** NSG keeps each node's neighbours as a run that ends with -1. */
const flatGraph: Body = (file, part) => {
  file.skip(21);
  const [nodes, width] = [file.int(), file.int()];
  file.skip(8);
  const [searchWidth, entry, isBuilt] = [file.int(), file.int(), file.flag()];
  const isNode = (node: number): boolean => node >= 0 && node < nodes;
  const fits = nodes === part.count && width > 0 && width <= LARGEST.neighbours && searchWidth > 0;
  requireSound(fits && isBuilt === nodes > 0 && (!isBuilt || isNode(entry)), 'its graph');
  for (let node = 0; node < nodes; node++) {
    for (let left = width, other = file.int(); other !== -1; other = file.int()) {
      requireSound(left-- > 0 && isNode(other), 'its graph');
    }
  }
  inner(file, part);
};

/** Returns the number of lists. */
function centroids(file: FaissCursor, part: Part): number {
  const [lists, probes] = [file.size(), file.size()];
  requireSound(lists > 0 && probes > 0, 'its number of lists');
  inner(file, part, { count: lists });
  return lists;
}

/** An IVF index. `rest` reads what follows its centroids, and is given a reader of its lists. */
const inverted =
  (rest: (file: FaissCursor, part: Part, lists: (rows: ListRows) => void) => void): Body =>
  (file, part) => {
    const lists = centroids(file, part);
    const directMap = file.byte();
    requireSound(directMap <= HASHED_DIRECT_MAP && file.array(8) === (directMap === 1 ? part.count : 0), 'its id map');
    if (directMap === HASHED_DIRECT_MAP) file.array(16);
    rest(file, part, (rows) => requireSound(invertedLists(file, lists, rows) === part.count, 'the size of its lists'));
  };

/** The bytes of a row's code, or for fast-scan the shape of the blocks in which rows are packed. */
type ListRows = number | Blocks;

interface Blocks {
  rows: number;
  bytes: number;
}

/** Returns how many rows they hold. */
function invertedLists(file: FaissCursor, lists: number, rows: ListRows): number {
  const tag = file.tag();
  if (tag === 'il00') return 0;
  if (tag !== 'ilar' && tag !== 'ilbl') throw new UnknownPart();
  requireSound(file.size() === lists && (tag === 'ilar') === (typeof rows === 'number'), 'its lists');
  return typeof rows === 'number' ? plainLists(file, lists, rows) : packedLists(file, lists, rows);
}

function plainLists(file: FaissCursor, lists: number, codeBytes: number): number {
  codeSize(file, codeBytes);
  const [layout, numbers] = [file.tag(), file.sizes()];
  // Where most lists are empty, only the others are named, each before its size.
  const named = layout === 'sprs' ? numbers.filter((_, place) => place % 2 === 0) : [];
  const sizes = layout === 'sprs' ? numbers.filter((_, place) => place % 2 === 1) : numbers;
  const inOrder = named.every((list, place) => list < lists && list > (named[place - 1] ?? -1));
  requireSound(inOrder && sizes.length === (layout === 'full' ? lists : named.length), 'its lists');
  const total = sizes.reduce((sum, size) => sum + size, 0);
  file.skip(total * (codeBytes + 8));
  return total;
}

function packedLists(file: FaissCursor, lists: number, blocks: Blocks): number {
  file.skip(8);
  requireSound(file.size() === blocks.rows && file.size() === blocks.bytes, 'its blocks');
  let total = 0;
  for (let list = 0; list < lists; list++) {
    const count = file.array(8);
    packedCodes(file, count, blocks);
    total += count;
  }
  return total;
}

function packedCodes(file: FaissCursor, count: number, { rows, bytes }: Blocks): void {
  requireSound(file.array(1) === Math.ceil(count / rows) * bytes, 'the length of its codes');
}

/** Fast-scan packs 4-bit codes, for an even number of pieces, in blocks of rows. */
function blocksOf(rows: number, evenPieces: number, pieces: number): Blocks {
  const fits = rows > 0 && rows <= LARGEST.blockRows && rows % 32 === 0 && evenPieces === pieces + (pieces % 2);
  requireSound(fits, 'its blocks');
  return { rows, bytes: (rows * evenPieces) / 2 };
}

/** Which kernel scans, and how many queries at once. Zero leaves both to FAISS. */
function scanSettings(kernel: number, queries: number): void {
  const isKnown = kernel === 0 || (kernel >= 10 && kernel <= 15);
  requireSound(isKnown && queries >= 0 && queries < 1 << 16, 'its way of searching');
}

function flatBlocks(file: FaissCursor, part: Part, rows: number, pieces: number): Blocks {
  const [padded, blocks] = [file.size(), blocksOf(rows, file.size(), pieces)];
  requireSound(padded === Math.ceil(part.count / rows) * rows, 'its blocks');
  return blocks;
}

const productScan: Body = (file, part) => {
  const { pieces, bits } = productQuantiser(file, part);
  const [kernel, rows, queries] = [file.int(), file.int(), file.int()];
  scanSettings(kernel, queries);
  requireSound(bits === 4, 'its product quantiser');
  packedCodes(file, part.count, flatBlocks(file, part, rows, pieces));
};

const invertedProductScan = inverted((file, part, lists) => {
  file.flag();
  const [codeBytes, rows, evenPieces] = [file.size(), file.int(), file.size()];
  scanSettings(file.int(), file.size());
  const quantiser = productQuantiser(file, part);
  requireSound(quantiser.bits === 4 && quantiser.codeBytes === codeBytes, 'its product quantiser');
  lists(blocksOf(rows, evenPieces, quantiser.pieces));
});

/** Returns the rows of a block, and the pieces of a code: for distances, two more hold the norm. */
function additiveScanShape(file: FaissCursor, { metric }: Part, books: number): [number, number] {
  const [kernel, rows, queries] = [file.int(), file.int(), file.int()];
  scanSettings(kernel, queries);
  const pieces = books + (metric === 1 ? 2 : 0);
  for (const expected of [pieces, 4, 16, Math.ceil(pieces / 2)]) codeSize(file, expected);
  return [rows, pieces];
}

function normScaling(file: FaissCursor): void {
  file.flag();
  file.skip(12);
}

const additiveScan =
  (kind: AdditiveKind): Body =>
  (file, part) => {
    const { books } = additiveQuantiser(file, part, kind);
    const blocks = flatBlocks(file, part, ...additiveScanShape(file, part, books));
    normScaling(file);
    packedCodes(file, part.count, blocks);
  };

const invertedAdditiveScan = (kind: AdditiveKind): Body =>
  inverted((file, part, lists) => {
    const { books } = additiveQuantiser(file, part, kind);
    file.flag();
    const [rows, pieces] = additiveScanShape(file, part, books);
    scanSettings(0, file.size());
    const blocks = blocksOf(rows, file.size(), pieces);
    normScaling(file);
    lists(blocks);
  });

const invertedAdditive = (kind: AdditiveKind): Body =>
  inverted((file, part, lists) => {
    const codeBytes = file.size();
    requireSound(additiveQuantiser(file, part, kind).codeBytes === codeBytes, 'its code size');
    file.flag();
    file.skip(4);
    lists(codeBytes);
  });

const invertedScalar = (hasResidualFlag: boolean): Body =>
  inverted((file, part, lists) => {
    const codeBytes = scalarQuantiser(file, part);
    codeSize(file, codeBytes);
    if (hasResidualFlag) file.flag();
    lists(codeBytes);
  });

const invertedProduct = (isRefined: boolean): Body =>
  inverted((file, part, lists) => {
    file.flag();
    const codeBytes = file.size();
    requireSound(productQuantiser(file, part).codeBytes === codeBytes, 'its code size');
    lists(codeBytes);
    if (!isRefined) return;
    codes(file, part, productQuantiser(file, part).codeBytes);
    kFactor(file);
  });

// Early versions of FAISS wrote these, and one flipped bit turns today's tags into theirs. Their start tells which it is.
const earlyQuantised: Body = (file, { dim }) => {
  requireSound(file.size() === dim, 'its quantiser');
  throw new UnknownPart();
};

/** Its lists hold fewer rows than it counts, so only its start is checked too. */
const deduplicating = inverted((file) => {
  file.array(8);
  throw new UnknownPart();
});

const earlyInverted: Body = (file, part) => {
  const lists = centroids(file, part);
  let ids = 0;
  for (let list = 0; list < lists; list++) ids += file.array(8);
  requireSound(ids === part.count, 'the size of its lists');
  throw new UnknownPart();
};

/** By tag. An entry with several tags has them apart by spaces. */
const BODIES: Record<string, Body> = Object.fromEntries(
  Object.entries<Body>({
    'IxFI IxF2 IxFl': flat,
    'IxMp IxM2': idMap,
    IxPT: transformed,
    IxRF: refined,
    IxSQ: (file, part) => codes(file, part, scalarQuantiser(file, part)),
    'IxPq IxPo': product,
    'IxPQ IxRQ': earlyQuantised,
    'IvFl IvFL IvSQ IvPQ IvQR': earlyInverted,
    IxHe: hashed,
    Imiq: multiIndex,
    ImRQ: residualCentroids,
    Ix2L: twoLayers,
    'IHNf IHNp IHNs IHN2': layeredGraph,
    'INSf INSp INSs': flatGraph,
    IwFl: inverted((_, { dim }, lists) => lists(dim * 4)),
    IwFd: deduplicating,
    IwSq: invertedScalar(true),
    IwSQ: invertedScalar(false),
    IwPQ: invertedProduct(false),
    IwQR: invertedProduct(true),
    IPfs: productScan,
    IwPf: invertedProductScan,
    ...additiveTypes('residual', 'IxRq', 'IwRQ', 'IRfs', 'IVRf'),
    ...additiveTypes('local', 'IxLS', 'IwLS', 'ILfs', 'IVLf'),
    ...additiveTypes('split residual', 'IxPR', 'IwPR', 'IPRf', 'NPRf'),
    ...additiveTypes('split local', 'IxPL', 'IwPL', 'IPLf', 'NPLf'),
  }).flatMap(([tags, body]) => tags.split(' ').map((tag) => [tag, body])),
);

/** `tags` are those of the flat, IVF, fast-scan and IVF fast-scan index. */
function additiveTypes(kind: AdditiveKind, ...tags: string[]): Record<string, Body> {
  const bodies = [additive, invertedAdditive, additiveScan, invertedAdditiveScan];
  return Object.fromEntries(tags.map((tag, place) => [tag, bodies[place](kind)]));
}
