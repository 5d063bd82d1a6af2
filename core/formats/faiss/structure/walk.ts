// FAISS trusts its files: it allocates whatever a length claims, and searches parts that do not fit together. So a file
// is walked first, reading its sizes and skipping its values. What takes a pass over the values is in validate.h.
import { BoxwoodError } from '../../../base/errors.ts';
import type { ByteSource } from '../../bytes/byte-source.ts';
import { FaissCursor, UnknownPart, requireSound, type ListsFile } from './cursor.ts';
import { additiveScan, invertedAdditiveScan, invertedProductScan, productScan } from './fast-scan-types.ts';
import * as ivf from './inverted-types.ts';
import { type Body, type Part, codes } from './part.ts';
import * as plain from './plain-types.ts';
import { type AdditiveKind, scalarQuantiser } from './quantisers.ts';
import type { RowPart } from './row-parts.ts';

const DEEPEST_NESTING = 32;

/** `isWhole` is false if it met a type that it does not know, and left the rest to FAISS. */
export function requireSoundStructure(source: ByteSource): { isWhole: boolean; listsFile?: ListsFile } {
  const file = new FaissCursor(source);
  try {
    index(file, 0);
    return { isWhole: true, listsFile: file.listsFile };
  } catch (error) {
    if (error instanceof UnknownPart) return { isWhole: false, listsFile: file.listsFile };
    throw error;
  }
}

/** The ids of an IVF index, in ascending order. It has fewer than its vectors if its lists are of another layout. */
export function invertedListIds(source: ByteSource): BigInt64Array {
  const file = new FaissCursor(source);
  try {
    index(file, 0);
  } catch (error) {
    if (!(error instanceof UnknownPart)) throw error;
  }
  const bytes = Buffer.concat(file.idSpans.map(({ offset, count }) => source.read(offset, count * 8)));
  return new BigInt64Array(new Uint8Array(bytes).buffer).sort();
}

/** Undefined unless each row stands on its own, in parts that are all known here. */
export function rowPartsOf(source: ByteSource): RowPart[] | undefined {
  const file = new FaissCursor(source);
  try {
    index(file, 0);
  } catch (error) {
    if (error instanceof UnknownPart) return undefined;
    throw error;
  }
  return file.isInterwoven ? undefined : file.rowParts;
}

function index(file: FaissCursor, depth: number): Part {
  if (depth > DEEPEST_NESTING) throw new BoxwoodError('corrupt', 'the index is damaged: its parts nest without end');
  const tag = file.tag();
  if (!Object.hasOwn(BODIES, tag)) throw new UnknownPart();
  const [dim, count] = [file.int(), file.size()];
  file.noteCount();
  file.skip(16);
  // A wrapper may not have heard that its index was trained.
  const [trained, metric] = [file.flag() || count > 0, file.int()];
  if (metric > 1) file.skip(4);
  requireSound(dim > 0 && metric >= 0, 'a header');
  const part = { dim, count, trained, metric, readInner: (): Part => index(file, depth + 1) };
  BODIES[tag](file, part);
  return part;
}

/** By tag. An entry with several tags has them apart by spaces. */
const BODIES: Record<string, Body> = Object.fromEntries(
  Object.entries<Body>({
    'IxFI IxF2 IxFl': plain.flat,
    'IxMp IxM2': plain.idMap,
    IxPT: plain.transformed,
    IxRF: plain.refined,
    IxSQ: (file, part) => codes(file, part, scalarQuantiser(file, part)),
    'IxPq IxPo': plain.product,
    'IxPQ IxRQ': plain.earlyQuantised,
    'IvFl IvFL IvSQ IvPQ IvQR': ivf.earlyInverted,
    IxHe: plain.hashed,
    Imiq: plain.multiIndex,
    ImRQ: plain.residualCentroids,
    Ix2L: plain.twoLayers,
    'IHNf IHNp IHNs IHN2': plain.layeredGraph,
    'INSf INSp INSs': plain.flatGraph,
    IwFl: ivf.inverted((_, { dim }, lists) => lists(dim * 4)),
    IwFd: ivf.deduplicating,
    IwSq: ivf.invertedScalar(true),
    IwSQ: ivf.invertedScalar(false),
    IwPQ: ivf.invertedProduct(false),
    IwQR: ivf.invertedProduct(true),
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
  const bodies = [plain.additive, ivf.invertedAdditive, additiveScan, invertedAdditiveScan];
  return Object.fromEntries(tags.map((tag, place) => [tag, bodies[place](kind)]));
}
