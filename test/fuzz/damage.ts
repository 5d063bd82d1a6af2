// Ways to damage a valid file. A place is a share of its length, so one edit fits any sample.
import * as fc from 'fast-check';

const SHARES = 1 << 20;
const LARGEST_BYTES = 1 << 20;
const EDGES = [0n, 1n, -1n, 127n, 255n, 32767n, 65536n, 1n << 24n, (1n << 31n) - 1n, 1n << 31n, 1n << 40n, 1n << 63n];
const MARKS = [...'"\',;\t\n\r []{}:\\#0.-e\0\x80\xff', '\r\n', '""', '\\u', '\xef\xbb\xbf', '\xf0\x9f\x90\x95'];
const VALUES = [
  ...'null true 0 -1 1.5 1e400 NaN 4294967296 99999999999999999999 [] {} [null] [[]] [{}] {"a":null}'.split(' '),
  ...['', ' ', 'x', '../x', '__proto__', 'constructor', '\0', '\ud800', 'x'.repeat(600)].map((text) =>
    JSON.stringify(text),
  ),
];

const share = fc.nat(SHARES - 1);
/** Headers lie at the start, and a zip's directory at the end. */
const place = fc.oneof(
  { arbitrary: share, weight: 4 },
  { arbitrary: fc.nat(SHARES / 8), weight: 1 },
  { arbitrary: fc.integer({ min: SHARES - SHARES / 8, max: SHARES - 1 }), weight: 1 },
);
const length = fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 40 }));
const repeats = fc.constantFrom(2, 10, 10, 300, 300, 300, 5000, 200_000);

const spliced = (bytes, at, removed, added = '') =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(added, 'latin1'), bytes.subarray(at + removed)]);

/** Each has the arbitrary of its argument, and what it does at a place. */
const EDITS = {
  flip: [fc.nat(7), (bytes, at, bit) => spliced(bytes, at, 1, [bytes[at] ^ (1 << bit)])],
  set: [fc.nat(255), (bytes, at, byte) => spliced(bytes, at, 1, [byte])],
  integer: [
    fc.tuple(fc.constantFrom(...EDGES), fc.constantFrom(2, 4, 8), fc.boolean()),
    (bytes, at, [value, width, isBigEndian]) => {
      const word = Buffer.from(BigInt64Array.of(value).buffer, 0, width);
      return spliced(bytes, at, width, isBigEndian ? word.reverse() : word);
    },
  ],
  cut: [fc.constant(0), (bytes, at) => bytes.subarray(0, at)],
  remove: [length, spliced],
  insert: [fc.constantFrom(...MARKS), (bytes, at, mark) => spliced(bytes, at, 0, mark)],
  copy: [
    fc.tuple(share, length),
    (bytes, at, [from, count]) => spliced(bytes, at, 0, bytes.subarray(offsetOf(from, bytes)).subarray(0, count)),
  ],
  // A long run finds deep recursion, and patterns that take quadratic time.
  stretch: [
    fc.tuple(fc.integer({ min: 1, max: 4 }), repeats),
    (bytes, at, [count, times]) => spliced(bytes, at, 0, bytes.toString('latin1', at, at + count).repeat(times)),
  ],
  run: [
    fc.tuple(fc.constantFrom(...MARKS), repeats),
    (bytes, at, [mark, times]) => spliced(bytes, at, 0, mark.repeat(times)),
  ],
  value: [fc.constantFrom(...VALUES), withValue],
};

/** Replaces the next JSON value, which leaves the syntax whole and so reaches the code behind the parser. */
function withValue(bytes, at, value) {
  let [start, depth] = [-1, 0];
  for (const { 0: token, index } of bytes.toString('latin1').matchAll(/"[^"\n]{0,999}":?|[\w.+-]+|[[\]{}]/g)) {
    if (start < 0 && (index < at || /[:\]}]$/.test(token))) continue;
    if (start < 0) start = index;
    depth += Number(token === '[' || token === '{') - Number(token === ']' || token === '}');
    if (depth === 0) return spliced(bytes, start, index + token.length - start, value);
  }
  return bytes;
}

function offsetOf(place, bytes) {
  return Math.floor((place / SHARES) * bytes.length);
}

const edit = fc.oneof(
  ...Object.entries(EDITS).map(([kind, [argument]]) => ({
    arbitrary: fc.tuple(fc.constant(kind), place, argument),
    weight: { value: 6, flip: 3, set: 3, integer: 3 }[kind] ?? 1,
  })),
);

export const edits = fc.oneof(fc.tuple(edit), fc.array(edit, { minLength: 2, maxLength: 4 }));

export function damaged(bytes, chosen) {
  return chosen.reduce(
    (current, [kind, place, argument]) =>
      EDITS[kind][1](current, offsetOf(place, current), argument).subarray(0, LARGEST_BYTES),
    bytes,
  );
}
