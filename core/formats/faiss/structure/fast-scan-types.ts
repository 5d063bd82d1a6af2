// Indexes whose codes are packed for FAISS's fast-scan kernels.
import { type FaissCursor, requireSound } from './cursor.ts';
import { inverted, packedCodes } from './inverted-types.ts';
import { type Body, LARGEST, type Part, codeSize } from './part.ts';
import { type AdditiveKind, additiveQuantiser, productQuantiser } from './quantisers.ts';
import type { Blocks } from './row-parts.ts';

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
  const padded = file.size();
  file.noteCount(rows);
  const blocks = blocksOf(rows, file.size(), pieces);
  requireSound(padded === Math.ceil(part.count / rows) * rows, 'its blocks');
  return blocks;
}

function flatCodes(file: FaissCursor, part: Part, blocks: Blocks): void {
  const start = file.offset;
  packedCodes(file, part.count, blocks);
  file.rowParts.push({ kind: 'blocks', start, end: file.offset, blocks });
}

export const productScan: Body = (file, part) => {
  const { pieces, bits } = productQuantiser(file, part);
  const [kernel, rows, queries] = [file.int(), file.int(), file.int()];
  scanSettings(kernel, queries);
  requireSound(bits === 4, 'its product quantiser');
  flatCodes(file, part, flatBlocks(file, part, rows, pieces));
};

export const invertedProductScan = inverted((file, part, lists) => {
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

export const additiveScan =
  (kind: AdditiveKind): Body =>
  (file, part) => {
    const { books } = additiveQuantiser(file, part, kind);
    const blocks = flatBlocks(file, part, ...additiveScanShape(file, part, books));
    normScaling(file);
    flatCodes(file, part, blocks);
  };

export const invertedAdditiveScan = (kind: AdditiveKind): Body =>
  inverted((file, part, lists) => {
    const { books } = additiveQuantiser(file, part, kind);
    file.flag();
    const [rows, pieces] = additiveScanShape(file, part, books);
    scanSettings(0, file.size());
    const blocks = blocksOf(rows, file.size(), pieces);
    normScaling(file);
    lists(blocks);
  });
