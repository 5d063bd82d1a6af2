import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { toFloat16 } from '../../../core/formats/arrays/array-values.ts';
import { deflate, inflate } from '../../../core/formats/bytes/deflate.ts';
import { kernels } from '../../../core/native/kernels.ts';
import { floats } from '../../support/features.ts';

function uniform(seed) {
  const random = new Random(seed);
  return () => random.fraction();
}

const features = (size, next) =>
  floats(
    [size],
    Array.from({ length: size }, () => (next() < 0.34 ? 0 : Math.exp(8 * next() - 6))),
  );
const bytes = (size, make) => Buffer.from(Uint8Array.from({ length: size }, make));

const CONTENTS = {
  halves: (size, next) => toFloat16(features(size >> 1, next)).bytes,
  singles: (size, next) => features(size >> 2, next).bytes,
  noise: (size, next) => bytes(size, () => 256 * next()),
  longCodes: (size, next) => bytes(size, () => (next() < 0.99 ? 60 * next() : -40 * Math.log(1 - next()))),
  // Copies of every length, from near and far.
  repeats(size, next) {
    const made = bytes(size, () => 200 * next() ** 2);
    for (let at = 0; at < size; at += Math.floor(300 * next())) {
      const distance = Math.ceil(32768 ** next());
      for (let left = 300 ** next(); left > 0 && at < size; left--, at++) made[at] = made[at - distance] ?? 0;
    }
    return made;
  },
};

const parts = fc.array(
  fc.record({
    kind: fc.constantFrom(...Object.keys(CONTENTS)),
    size: fc.constantFrom(0, 1, 50, 3000, 40_000, 120_000),
    seed: fc.nat(),
    level: fc.constantFrom(0, 1, 6, 6, 9),
    memLevel: fc.constantFrom(5, 8, 8, 9),
    strategy: fc.constantFrom(0, 0, constants.Z_HUFFMAN_ONLY, constants.Z_RLE, constants.Z_FIXED),
  }),
  { minLength: 1, maxLength: 3 },
);

/** One stream whose blocks were made in different ways. */
function streamOf(chosen) {
  const contents = chosen.map(({ kind, size, seed }) => CONTENTS[kind](size, uniform(seed)));
  const pieces = chosen.map((options, index) =>
    deflateRawSync(contents[index], {
      ...options,
      finishFlush: index + 1 < chosen.length ? constants.Z_SYNC_FLUSH : undefined,
    }),
  );
  return { content: Buffer.concat(contents), stream: Buffer.concat(pieces) };
}

function denseInflater(context) {
  const { inflateDense } = kernels();
  if (!inflateDense) context.skip('this CPU lacks AVX2, or there is no libdeflate');
  return (stream, size) => {
    const guarded = Buffer.alloc(size + 128, 0xaa);
    const accepted = inflateDense(stream, guarded.subarray(64, -64));
    expect([...new Set([...guarded.subarray(0, 64), ...guarded.subarray(-64)])]).toEqual([0xaa]);
    return accepted ? guarded.subarray(64, -64) : undefined;
  };
}

test('any stream of zlib inflates, whichever decoder takes it', async () => {
  const property = fc.property(parts, (chosen) => {
    const { content, stream } = streamOf(chosen);
    expect(inflate(stream, content.length).equals(content)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test.for(['halves', 'singles', 'longCodes', 'repeats'])('the dense inflater itself takes %s', (kind, context) => {
  const inflateDense = denseInflater(context);
  const content = Buffer.from(CONTENTS[kind](400_000, uniform(7)));
  for (const stream of [deflateRawSync(content), deflate(content)]) {
    expect(inflateDense(stream, content.length)?.equals(content)).toBe(true);
    expect(inflateDense(stream, content.length - 1)).toBeUndefined();
    expect(inflateDense(stream, content.length + 1)).toBeUndefined();
    expect(inflateDense(stream.subarray(0, -1), content.length)).toBeUndefined();
  }
});

test('the dense inflater accepts a damaged stream only where zlib reads the same from it', async (context) => {
  const inflateDense = denseInflater(context);
  const flips = fc.array(fc.oneof(fc.nat(700), fc.nat()), { minLength: 12, maxLength: 12 });
  const verdicts = { accepted: 0, refused: 0 };
  const property = fc.property(parts, flips, (chosen, places) => {
    const { content, stream } = streamOf(chosen);
    for (const place of places) {
      const damaged = Buffer.from(stream);
      damaged[(place >> 3) % damaged.length] ^= 1 << (place % 8);
      const inflated = inflateDense(damaged, content.length);
      verdicts[inflated ? 'accepted' : 'refused']++;
      if (inflated) expect(inflated.equals(inflateRawSync(damaged))).toBe(true);
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 80 });
  expect(Math.min(verdicts.accepted, verdicts.refused)).toBeGreaterThan(100);
});
