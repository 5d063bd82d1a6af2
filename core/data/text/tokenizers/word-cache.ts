const SLOTS = 1 << 18;
const MAX_WORDS = SLOTS / 2;
const ENTRY_SPACE = 1 << 22;
const LONGEST_KEPT_WORD = 64;
/** Words whose hashes crowd together are tokenised afresh rather than searched for at length. */
const MAX_PROBES = 32;

/**
 * The token ids of the words seen so far. A `Map` would need each word cut out as a string, and its scattered objects
 * miss the processor's cache.
 */
export class WordCache {
  /** Where in `#entries` a word starts, or 0. */
  readonly #slots = new Int32Array(SLOTS);
  /** For each word: its length, its code units, the number of its ids, the ids. */
  readonly #entries = new Int32Array(ENTRY_SPACE);
  readonly #tokenize: (word: string) => number[];
  #used = 1;
  #words = 0;

  constructor(tokenize: (word: string) => number[]) {
    this.#tokenize = tokenize;
  }

  /** Appends the ids of the word `text[start, end)`. */
  appendIds(text: string, start: number, end: number, hash: number, ids: number[]): void {
    const entries = this.#entries;
    let slot = Math.imul(hash, 0x9e3779b1) >>> 14;
    for (let probes = 0; this.#slots[slot] !== 0 && probes < MAX_PROBES; probes++, slot = (slot + 1) % SLOTS) {
      let at = this.#slots[slot];
      if (entries[at++] !== end - start) continue;
      let position = start;
      while (position < end && entries[at++] === text.charCodeAt(position)) position++;
      if (position < end) continue;
      for (let left = entries[at++]; left > 0; left--) ids.push(entries[at++]);
      return;
    }
    const word = text.slice(start, end);
    const found = this.#tokenize(word);
    for (const id of found) ids.push(id);
    if (word.length <= LONGEST_KEPT_WORD) this.#keep(slot, word, found);
  }

  #keep(slot: number, word: string, ids: number[]): void {
    if (++this.#words > MAX_WORDS || this.#used + word.length + ids.length + 2 > ENTRY_SPACE) {
      this.#slots.fill(0);
      [this.#used, this.#words] = [1, 0];
      return;
    }
    this.#slots[slot] = this.#used;
    this.#entries[this.#used++] = word.length;
    for (let index = 0; index < word.length; index++) this.#entries[this.#used++] = word.charCodeAt(index);
    this.#entries[this.#used++] = ids.length;
    for (const id of ids) this.#entries[this.#used++] = id;
  }
}
