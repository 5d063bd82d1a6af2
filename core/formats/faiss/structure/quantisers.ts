// The parts of a FAISS file that turn vectors into codes, or into other vectors.
import { requireSound, UnknownPart, type FaissCursor } from './cursor.ts';

/** What a part must fit. Tables may be empty until it is trained. */
export interface Shape {
  dim: number;
  trained: boolean;
}

const MOST_BITS = 24;
/** By type: bits for each dimension, and whether ranges are kept for each dimension, once, or not at all. */
const SCALAR_TYPES = [
  [8, 'each'],
  [4, 'each'],
  [8, 'once'],
  [4, 'once'],
  [16, 'none'],
  [8, 'none'],
  [6, 'each'],
] as const;

/** Returns the bytes of a code. */
export function scalarQuantiser(file: FaissCursor, { dim, trained }: Shape): number {
  const type = file.int();
  if (!(type in SCALAR_TYPES)) throw new UnknownPart();
  const [bits, ranges] = SCALAR_TYPES[type];
  file.skip(8);
  const [ownDim, codeBytes, values] = [file.size(), file.size(), file.array(4)];
  const hasRanges = !trained || values >= { each: 2 * dim, once: 2, none: 0 }[ranges];
  requireSound(ownDim === dim && codeBytes === Math.ceil((dim * bits) / 8) && hasRanges, 'its scalar quantiser');
  return codeBytes;
}

export function productQuantiser(
  file: FaissCursor,
  { dim }: Shape,
): { pieces: number; bits: number; codeBytes: number } {
  const [ownDim, pieces, bits, values] = [file.size(), file.size(), file.size(), file.array(4)];
  const fits = ownDim === dim && dim % pieces === 0 && bits <= MOST_BITS && values === dim * 2 ** bits;
  requireSound(fits, 'its product quantiser');
  return { pieces, bits, codeBytes: Math.ceil((pieces * bits) / 8) };
}

export type AdditiveKind = 'residual' | 'local' | 'split residual' | 'split local';

/** By way of searching: the bits that a code spends on its vector's norm. */
const NORM_BITS = [0, 0, 0, 32, 8, 4, 8, 4, 8, 8];
const FIRST_WITH_NORM_CODES = 6;
const FIRST_WITH_NORM_TABLES = 8;
/** What follows each kind matters only for training and adding. */
const TRAINING_BYTES = { residual: 8, local: 69 };

/** A code picks an entry from each of several books. `bits` is their sum over the books. */
export function additiveQuantiser(
  file: FaissCursor,
  shape: Shape,
  kind: AdditiveKind,
): { books: number; bits: number; codeBytes: number } {
  const [dim, books, bitsByBook, trained, values] = [
    file.size(),
    file.size(),
    file.sizes(),
    file.flag(),
    file.array(4),
  ];
  const searchType = file.int();
  const sound = (isSound: boolean): void => requireSound(isSound, 'its additive quantiser');
  sound(dim === shape.dim && books === bitsByBook.length && bitsByBook.every((bits) => bits <= MOST_BITS));
  sound(searchType in NORM_BITS && (trained || !shape.trained));
  file.skip(8);
  const norms = searchType >= FIRST_WITH_NORM_CODES ? file.array(4) : undefined;
  const tables = searchType >= FIRST_WITH_NORM_TABLES ? file.array(4) : undefined;
  const bits = bitsByBook.reduce((sum, each) => sum + each, 0);
  let splits = 1;
  if (kind === 'residual' || kind === 'local') {
    file.skip(TRAINING_BYTES[kind]);
  } else {
    splits = file.size();
    sound(dim % splits === 0);
    const piece = { dim: dim / splits, trained };
    const parts = Array.from({ length: splits }, () =>
      additiveQuantiser(file, piece, kind === 'split local' ? 'local' : 'residual'),
    );
    sound(parts.every((part) => part.books * splits === books && part.bits * splits === bits));
  }
  if (trained) {
    sound(values * splits === dim * bitsByBook.reduce((sum, each) => sum + 2 ** each, 0));
    sound(norms === undefined || norms === 2 ** NORM_BITS[searchType]);
    sound(tables === undefined || tables === 32);
  }
  return { books, bits, codeBytes: Math.ceil((bits + NORM_BITS[searchType]) / 8) };
}

/** For the linear transforms: the bytes of settings, and the arrays, that come before the matrix. */
const LINEAR_PREAMBLES: Record<string, [number, number] | undefined> = {
  LTra: [0, 0],
  rrot: [0, 0],
  Viqm: [8, 0],
  PCAm: [5, 3],
  PcAm: [9, 3],
  Pcam: [13, 3],
};

/** Returns the dimension of what it makes. */
export function transform(file: FaissCursor, shape: Shape): number {
  const fits = transformBody(file, shape.dim);
  const [from, to, trained] = [file.int(), file.int(), file.flag()];
  requireSound(from === shape.dim && to > 0 && (trained ? fits(to) : !shape.trained), 'a transform');
  return to;
}

/** Returns a test of the dimension that it claims to make, which comes later in the file. */
function transformBody(file: FaissCursor, dim: number): (to: number) => boolean {
  const tag = file.tag();
  if (LINEAR_PREAMBLES[tag]) return linearBody(file, tag, dim);
  if (tag === 'VNrm') {
    const norm = file.float();
    return (to) => to === dim && norm === 2;
  }
  if (tag === 'VCnt') {
    const means = file.array(4);
    return (to) => to === dim && means === dim;
  }
  if (tag === 'RmDT') {
    const columns = file.size();
    for (let left = columns; left > 0; left--) requireSound(file.int() < dim, 'a transform');
    return (to) => to === columns;
  }
  if (tag !== 'Viqt') throw new UnknownPart();
  const means = file.array(4);
  file.flag();
  // The first of its two steps serves only for training, and does not depend on `dim`.
  linearBody(file, file.tag(), dim);
  file.skip(9);
  const fits = linearBody(file, file.tag(), dim);
  const [from, made] = [file.int(), file.int(), file.flag()];
  return (to) => means === dim && from === dim && made === to && fits(to);
}

function linearBody(file: FaissCursor, tag: string, dim: number): (to: number) => boolean {
  const [settingBytes, arrays] = LINEAR_PREAMBLES[tag] ?? [-1, 0];
  requireSound(settingBytes >= 0, 'a transform');
  file.skip(settingBytes);
  for (let left = arrays; left > 0; left--) file.array(4);
  const [hasBias, weights, biases] = [file.flag(), file.array(4), file.array(4)];
  return (to) => weights >= dim * to && (!hasBias || biases >= to);
}
