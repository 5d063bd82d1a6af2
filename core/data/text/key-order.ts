const BUCKETS = 257;
const SMALLEST_RADIX_RANGE = 24;

/**
 * The positions of `keys` in bytewise order, in which LMDB takes them fastest and packs them best. A radix sort takes
 * a fraction of the time of comparing strings. Keys beyond ASCII come out only nearly in order, which costs some speed.
 */
export function keyOrder(keys: readonly string[]): Uint32Array {
  const order = new Uint32Array(keys.length).map((_, index) => index);
  const moved = new Uint32Array(keys.length);
  const digits = new Uint16Array(keys.length);
  const next = new Uint32Array(BUCKETS);
  const ranges = [[0, keys.length, 0]];
  for (let range = ranges.pop(); range; range = ranges.pop()) {
    const [start, end, depth] = range;
    if (end - start < SMALLEST_RADIX_RANGE) {
      insertionSort(keys, order, start, end);
      continue;
    }
    next.fill(0);
    for (let i = start; i < end; i++) {
      const key = keys[order[i]];
      next[(digits[i] = depth < key.length ? Math.min(255, key.charCodeAt(depth)) + 1 : 0)]++;
    }
    for (let digit = 0, offset = start; digit < BUCKETS; digit++) {
      const count = next[digit];
      if (digit > 0 && count > 1) ranges.push([offset, offset + count, depth + 1]);
      next[digit] = offset;
      offset += count;
    }
    for (let i = start; i < end; i++) moved[next[digits[i]]++] = order[i];
    order.set(moved.subarray(start, end), start);
  }
  return order;
}

function insertionSort(keys: readonly string[], order: Uint32Array, start: number, end: number): void {
  for (let i = start + 1; i < end; i++) {
    const index = order[i];
    let slot = i;
    for (; slot > start && keys[order[slot - 1]] > keys[index]; slot--) order[slot] = order[slot - 1];
    order[slot] = index;
  }
}
