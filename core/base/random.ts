/** Seeded random numbers (xoshiro128**). A seed must give the same numbers in every release. */
export class Random {
  readonly #state = new Int32Array(4);

  /** `stream` gives independent numbers from one seed, such as one run per epoch or per image. */
  constructor(seed: number, stream = 0) {
    let counter = scramble(seed | 0) ^ scramble(Math.floor(seed / 2 ** 32) + scramble(stream + 1));
    for (let i = 0; i < 4; i++) this.#state[i] = scramble((counter = (counter + 0x9e3779b9) | 0));
  }

  uint32(): number {
    const state = this.#state;
    const result = Math.imul(rotateLeft(Math.imul(state[1], 5), 7), 9);
    const shifted = state[1] << 9;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotateLeft(state[3], 11);
    return result >>> 0;
  }

  /** In [0, 1). */
  fraction(): number {
    return this.uint32() / 2 ** 32;
  }

  /** An integer in [0, limit). */
  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  /** The last bits of `Math.log` and `Math.cos` differ between x86 and Arm, so round what is kept to float32. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.fraction())) * Math.cos(2 * Math.PI * this.fraction());
  }

  /** In place. A long one can be done in steps: each goes `from` where the one before stopped. */
  shuffle<Items extends { length: number; [index: number]: unknown }>(
    items: Items,
    from = 0,
    to = items.length,
  ): Items {
    const stop = Math.max(0, items.length - 1 - to);
    for (let last = items.length - 1 - from; last > stop; last--) {
      const chosen = this.below(last + 1);
      const item = items[chosen];
      items[chosen] = items[last];
      items[last] = item;
    }
    return items;
  }
}

function rotateLeft(bits: number, by: number): number {
  return (bits << by) | (bits >>> (32 - by));
}

function scramble(bits: number): number {
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}
