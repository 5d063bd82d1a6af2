// Groups of pictures that may be copies, in n log n time: sort by a part of the hash, and compare only neighbours.
import { checkpoint, type Context } from '../../base/context.ts';
import { DisjointSets } from '../../base/disjoint-sets.ts';
import { HASH_BYTES } from './sketch.ts';

const WORDS = HASH_BYTES / 4;
/** Copies differ in about 2% of their bits, and so agree in some of these parts even at five times that. */
const SORTINGS = HASH_BYTES;
const MOST_NEIGHBOURS = 16;
const MOST_DIFFERING_BITS = 44;
/** A part has this many more bits than the count of pictures, so that chance neighbours stay rare. */
const SPARE_BITS = 2;

/** `hashes` holds one after another. `areAlike` is asked of near hashes only. Groups are joined through chains. */
export async function candidateSets(
  hashes: Uint8Array,
  areAlike: (first: number, second: number) => boolean,
  context: Context,
): Promise<DisjointSets> {
  const count = hashes.length / HASH_BYTES;
  const words = new Uint32Array(hashes.buffer, hashes.byteOffset, count * WORDS);
  const sets = new DisjointSets(count);
  const ignoredBits = Math.max(0, 32 - SPARE_BITS - Math.ceil(Math.log2(count + 1)));
  // Each entry has the picture in its low half and the part in its high half.
  const entries = new BigUint64Array(count);
  const halves = new Uint32Array(entries.buffer);
  for (let sorting = 0; sorting < SORTINGS; sorting++) {
    context.progress({ stage: 'Comparing hashes', done: sorting, total: SORTINGS, unit: 'rounds' });
    for (let picture = 0; picture < count; picture++) {
      halves[2 * picture] = picture;
      halves[2 * picture + 1] = partOf(hashes, picture, sorting);
    }
    entries.sort();
    for (let place = 1; place < count; place++) {
      if (place % 4096 === 1) await checkpoint(context);
      const picture = halves[2 * place];
      const part = halves[2 * place + 1] >>> ignoredBits;
      let nearest = -1;
      let fewest = MOST_DIFFERING_BITS + 1;
      for (let before = place - 1; before >= Math.max(0, place - MOST_NEIGHBOURS); before--) {
        if (halves[2 * before + 1] >>> ignoredBits !== part) break;
        const other = halves[2 * before];
        const bits = differingBits(words, picture, other);
        if (bits < fewest && sets.find(other) !== sets.find(picture)) [nearest, fewest] = [other, bits];
      }
      if (nearest >= 0 && areAlike(picture, nearest)) sets.join(picture, nearest);
    }
  }
  return sets;
}

/** Any two parts share at most one byte. */
const BYTES_OF_PART = [0, 1, 3, 7];

function partOf(hashes: Uint8Array, picture: number, sorting: number): number {
  let part = 0;
  for (const byte of BYTES_OF_PART) part = (part << 8) | hashes[picture * HASH_BYTES + ((sorting + byte) % HASH_BYTES)];
  return part;
}

function differingBits(words: Uint32Array, first: number, second: number): number {
  let sum = 0;
  for (let word = 0; word < WORDS; word++) {
    let bits = words[first * WORDS + word] ^ words[second * WORDS + word];
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    sum += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return sum;
}
