/** What FAISS puts in a slot with no hit. It cannot be an id as well. */
export const NO_HIT = -1n;

/** The int64 that `text` spells in its one plain form. `007` and `+7` are text, or they would not come back as given. */
export function integerId(text: string): bigint | undefined {
  if (!/^(0|-?[1-9]\d{0,18})$/.test(text)) return undefined;
  const id = BigInt(text);
  return id === BigInt.asIntN(64, id) ? id : undefined;
}

export function numberedIds(first: number, count: number): BigInt64Array {
  const ids = new BigInt64Array(count);
  for (let row = 0; row < count; row++) ids[row] = BigInt(first + row);
  return ids;
}

/** Undefined unless FAISS can hold every one as it is. */
export function asFaissIds(ids: Ids): BigInt64Array | undefined {
  if (!Array.isArray(ids)) return ids.includes(NO_HIT) ? undefined : ids;
  const integers = new BigInt64Array(ids.length);
  for (const [row, text] of ids.entries()) {
    integers[row] = integerId(text) ?? NO_HIT;
    if (integers[row] === NO_HIT) return undefined;
  }
  return integers;
}

/** Integers, or text. Text that spells an integer is the same id as that integer. */
export type Ids = BigInt64Array | string[];
