// The mean of each 8×8 block of a plain JPEG. Every code is walked, so damage shows, but no pixel is made.
// A call of sharp costs more in setting up than this does in all. sharp judges whatever is refused here.
import type { PlainJpeg } from './plain-jpeg.ts';

export interface BlockMeans {
  /** Padded to whole coding units. */
  width: number;
  height: number;
  values: Uint8ClampedArray;
  /** The blocks that the photo covers, with the part of the last. */
  extent: { width: number; height: number };
}

const QUICK_BITS = 11;
const CODE_SPACE = 1 << 16;
const BLOCK = 64;
/** As a step through a block, it passes every place that a damaged block can reach. */
const END_OF_BLOCK = 128;
/** More than any coding unit takes, so that the end need only be tested once for each. */
const PADDING_BYTES = 2048;

/** An entry has the bits of the code and its value, then the code's own bits, then the step, in a byte each. */
class Codes {
  readonly quick = new Int32Array(1 << QUICK_BITS);
  /** For the longer codes, by their 16 bits counted down from all ones. */
  #long = new Int32Array(0);
  readonly isValid: boolean = true;

  constructor(table: Buffer, isDc: boolean) {
    let end = 0;
    for (let length = 1, at = 16; length <= 16; length++) {
      for (let left = table[length - 1]; left > 0; left--) {
        const symbol = table[at++];
        const step = isDc ? 1 : symbol === 0 ? END_OF_BLOCK : (symbol >> 4) + 1;
        const entry = (length + (symbol & 15)) | (length << 8) | (step << 16);
        const start = end;
        end += 1 << (16 - length);
        if (length <= QUICK_BITS) this.quick.fill(entry, start >> (16 - QUICK_BITS), end >> (16 - QUICK_BITS));
        else if (end < CODE_SPACE) {
          if (this.#long.length === 0) this.#long = new Int32Array(CODE_SPACE - start);
          this.#long.fill(entry, CODE_SPACE - end, CODE_SPACE - start);
        }
        if (isDc ? symbol > 11 : (symbol & 15) === 0 && symbol !== 0 && symbol !== 0xf0) this.isValid = false;
      }
    }
    if (end >= CODE_SPACE) this.isValid = false;
  }

  /** 0 if there is no such code. */
  slow(bits: number): number {
    return this.#long[~bits >>> 16] ?? 0;
  }
}

let room = Buffer.alloc(0);

/** Copies the data without stuffing into `room`. Returns where each restart interval ends there. */
function unstuff(data: Buffer): number[] | undefined {
  if (room.length < data.length + PADDING_BYTES) room = Buffer.alloc(data.length + PADDING_BYTES);
  data.copy(room);
  const ends: number[] = [];
  for (let from = 0, to = 0; ;) {
    const at = data.indexOf(0xff, from);
    if (at < 0) return undefined;
    room.copyWithin(to, from, at + 1);
    to += at - from;
    from = at + 2;
    if (data[at + 1] === 0) to++;
    else if (data[at + 1] === 0xd9) return [...ends, to];
    else if (data[at + 1] === 0xd0 + (ends.length % 8)) ends.push(to);
    else return undefined;
  }
}

/** Returns the bit after the block's 63 other coefficients, or -1. */
function skipBlock(view: DataView, bit: number, codes: Codes): number {
  const { quick } = codes;
  let place = 1;
  while (place < BLOCK) {
    const bits = view.getInt32(bit >>> 3) << (bit & 7);
    const entry = quick[bits >>> (32 - QUICK_BITS)] || codes.slow(bits);
    if (entry === 0) return -1;
    bit = (bit + (entry & 255)) | 0;
    place += entry >> 16;
  }
  return place === BLOCK || place > END_OF_BLOCK ? bit : -1;
}

/** Undefined unless the codes give exactly the photo's blocks, and then the end marker. */
export function blockMeans({ width, height, components, restartInterval, data }: PlainJpeg): BlockMeans[] | undefined {
  const [unitsAcross, unitsDown] = [width / (8 * components[0].across), height / (8 * components[0].down)];
  const [columns, rows] = [Math.ceil(unitsAcross), Math.ceil(unitsDown)];
  const parts = components.map(({ across, down, step, dc, ac }) => ({
    across,
    down,
    step,
    dc: new Codes(dc, true),
    ac: new Codes(ac, false),
    last: 0,
    values: new Uint8ClampedArray(columns * across * rows * down),
  }));
  // Positions count bits, in 31 bits.
  const ends = data.length < 1 << 27 && parts.every(({ dc, ac }) => dc.isValid && ac.isValid) && unstuff(data);
  const interval = restartInterval || columns * rows;
  if (!ends || ends.length !== Math.ceil((columns * rows) / interval)) return undefined;

  const view = new DataView(room.buffer, room.byteOffset, room.length);
  let bit = 0;
  for (let unit = 0; unit < columns * rows; unit++) {
    const row = Math.floor(unit / columns);
    for (const part of parts) {
      const { across, down, dc, values } = part;
      const corner = (row * down * columns + (unit % columns)) * across;
      for (let block = 0; block < across * down; block++) {
        const bits = view.getInt32(bit >>> 3) << (bit & 7);
        const entry = dc.quick[bits >>> (32 - QUICK_BITS)] || dc.slow(bits);
        const start = bit + ((entry >> 8) & 255);
        const size = bit + (entry & 255) - start;
        const value = size && (view.getInt32(start >>> 3) << (start & 7)) >>> (32 - size);
        part.last += size && value >> (size - 1) === 0 ? value - (1 << size) + 1 : value;
        values[corner + Math.floor(block / across) * columns * across + (block % across)] =
          128 + (part.last * part.step) / 8;
        bit = skipBlock(view, start + size, part.ac);
        if (entry === 0 || bit < 0) return undefined;
      }
    }
    const end = 8 * ends[Math.floor(unit / interval)];
    if (bit > end) return undefined;
    if ((unit + 1) % interval !== 0 && unit + 1 < columns * rows) continue;
    if (bit <= end - 8) return undefined;
    bit = end;
    for (const part of parts) part.last = 0;
  }
  return parts.map(({ across, down, values }) => ({
    width: columns * across,
    height: rows * down,
    values,
    extent: { width: unitsAcross * across, height: unitsDown * down },
  }));
}
