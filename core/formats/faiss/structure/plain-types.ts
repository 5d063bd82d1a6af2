// Indexes without inverted lists: flat codes, graphs, and wrappers around another index.
import { UnknownPart, requireSound } from './cursor.ts';
import { type Body, LARGEST, codeSize, codes, inner, kFactor } from './part.ts';
import { type AdditiveKind, additiveQuantiser, productQuantiser, transform } from './quantisers.ts';

export const flat: Body = (file, { count, dim }) =>
  requireSound(file.rows(4, 4 * dim) === count * dim, 'the length of its vectors');

export const idMap: Body = (file, part) => {
  inner(part);
  const start = file.offset;
  requireSound(file.array(8) === part.count, 'its list of ids');
  file.rowParts.push({ kind: 'ids', start, end: file.offset });
};

export const transformed: Body = (file, part) => {
  let { dim } = part;
  for (let left = file.int(); left > 0; left--) dim = transform(file, { dim, trained: part.trained });
  inner(part, { dim });
};

export const refined: Body = (file, part) => {
  inner(part);
  inner(part);
  kFactor(file);
};

export const product: Body = (file, part) => {
  const { codeBytes, bits } = productQuantiser(file, part);
  codes(file, part, codeBytes);
  const searchType = file.int();
  requireSound(searchType === 0 || (searchType > 0 && searchType <= 5 && bits === 8), 'its way of searching');
  file.flag();
  file.skip(4);
};

export const hashed: Body = (file, part) => {
  const [bits, rotates, hasThresholds] = [file.int(), file.flag(), file.flag()];
  const [thresholds, codeBytes] = [file.array(4), file.int()];
  const rotated = transform(file, { dim: part.dim, trained: rotates });
  const fits = rotated === bits && (rotates || bits <= part.dim) && codeBytes === Math.ceil(bits / 8);
  requireSound(fits && (!hasThresholds || !part.trained || thresholds === bits), 'its hashing');
  codes(file, part, codeBytes);
};

export const multiIndex: Body = (file, part) => {
  const { pieces, bits } = productQuantiser(file, part);
  requireSound(!part.trained || part.count === 2 ** (pieces * bits), 'its number of lists');
};

export const residualCentroids: Body = (file, part) => {
  const { bits } = additiveQuantiser(file, part, 'residual');
  requireSound(!part.trained || part.count === 2 ** bits, 'its number of lists');
  const beam = file.float();
  requireSound(beam < 0 || (beam >= 1 && beam <= LARGEST.beam), 'its beam');
};

export const additive =
  (kind: AdditiveKind): Body =>
  (file, part) => {
    const { codeBytes } = additiveQuantiser(file, part, kind);
    codeSize(file, codeBytes);
    codes(file, part, codeBytes);
  };

export const twoLayers: Body = (file, part) => {
  const coarse = file.aside(() => part.readInner());
  const lists = file.size();
  requireSound(coarse.dim === part.dim && (coarse.count === lists || !part.trained), 'its number of lists');
  file.skip(1);
  const { codeBytes } = productQuantiser(file, part);
  const listBytes = Math.ceil(Math.log2(lists) / 8);
  for (const expected of [listBytes, codeBytes, listBytes + codeBytes]) codeSize(file, expected);
  codes(file, part, listBytes + codeBytes);
};

export const layeredGraph: Body = (file, part) => {
  file.isInterwoven = true;
  for (const elementBytes of [8, 4, 4, 8, 4]) file.array(elementBytes);
  file.skip(16);
  const beam = file.int();
  requireSound(beam >= 1 && beam <= LARGEST.beam, 'its graph');
  inner(part);
};

/** NSG keeps each node's neighbours as a run that ends with -1. */
export const flatGraph: Body = (file, part) => {
  file.isInterwoven = true;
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
  inner(part);
};

// Early versions of FAISS wrote these, and one flipped bit turns today's tags into theirs. Only the start is checked.
export const earlyQuantised: Body = (file, { dim }) => {
  requireSound(file.size() === dim, 'its quantiser');
  throw new UnknownPart();
};
