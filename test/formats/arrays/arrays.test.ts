import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import {
  arrayToJson,
  findNonFinite,
  roundTo,
  toFloat16,
  toNumbers,
} from '../../../core/formats/arrays/array-values.ts';
import { decodeMsgpackArrays, encodeMsgpackArrays } from '../../../core/formats/arrays/msgpack-numpy.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { decodeNpy, encodeNpy, encodeNpyHeader } from '../../../core/formats/arrays/npy.ts';
import { decodeNpz, encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';
import { deflate, inflate, zlibCodec } from '../../../core/formats/bytes/deflate.ts';
import { kernels } from '../../../core/native/kernels.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays, floats, writeNpz } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

describe('npy', () => {
  test('reads every type, byte order, axis order and version that NumPy writes', (context) => {
    const folder = tempFolder();
    const cases = python(context)(
      `
      import numpy as np
      result = []
      for code in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1".split():
          for order, layout, shape, version in [("<", "C", (2, 3), 1), (">", "F", (2, 3, 4), 2), ("<", "F", (5, 2), 3), (">", "C", (), 1), ("<", "C", (0, 4), 1)]:
              array = np.array(np.arange(int(np.prod(shape))).reshape(shape) + 1, dtype=order + code, order=layout)
              path = f"{args}/{len(result)}.npy"
              with open(path, "wb") as file:
                  np.lib.format.write_array(file, array, version=(version, 0))
              result.append([path, {"dtype": array.dtype.name, "shape": shape, "data": array.astype(float).ravel().tolist()}])
      `,
      folder,
    );
    expect(cases).toHaveLength(60);
    for (const [path, expected] of cases) expect(arrayToJson(decodeNpy(readFileSync(path)))).toEqual(expected);
  });

  test('writes the same bytes as numpy.save', (context) => {
    const shapes = [[], [7], [22, 6], [1, 2048], [0, 3], [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2]];
    const saved = python(context)(
      `
      import io, numpy as np
      result = []
      for shape in args:
          buffer = io.BytesIO()
          np.save(buffer, np.zeros(shape, np.float32))
          result.append(buffer.getvalue().hex())
      `,
      shapes,
    );
    const zeros = (shape) => floats(shape, new Float32Array(shape.reduce((a, b) => a * b, 1)));
    expect(shapes.map((shape) => encodeNpy(zeros(shape)).toString('hex'))).toEqual(saved);
  });

  test('refuses a header that claims more than the file holds', async () => {
    expect((await failureOf(() => decodeNpy(encodeNpyHeader('float32', [2 ** 40, 512])))).code).toBe('truncated');
  });

  test('refuses pickled objects without reading them', async () => {
    const bytes = Buffer.from(encodeNpyHeader('int64', [1]).toString('latin1').replace("'<i8'", "'|O' "), 'latin1');
    expect((await failureOf(() => decodeNpy(bytes))).message).toContain('pickled objects');
  });
});

describe('float16', () => {
  test('rounds as NumPy does, at and around every halfway point', (context) => {
    const folder = tempFolder();
    python(context)(
      `
      import numpy as np
      halves = np.arange(0x7c00, dtype=np.uint16).view(np.float16).astype(np.float64)
      middles = np.append((halves[1:] + halves[:-1]) / 2, 65520)
      for dtype in (np.float32, np.float64):
          m = middles.astype(dtype)
          values = np.concatenate([halves.astype(dtype), m, np.nextafter(m, dtype(0)), np.nextafter(m, dtype(np.inf))])
          values = np.concatenate([values, -values])
          with np.errstate(over="ignore"):
              np.savez(f"{args}/{values.dtype}.npz", wide=values, narrow=values.astype(np.float16))
      `,
      folder,
    );
    for (const dtype of ['float32', 'float64']) {
      const arrays = decodeNpz(memorySource(readFileSync(join(folder, `${dtype}.npz`))));
      expect(Buffer.compare(toFloat16(arrays.get('wide')).bytes, arrays.get('narrow').bytes)).toBe(0);
    }
  });

  test('the plain and the SIMD kernels store the same bytes', async () => {
    const folder = tempFolder();
    const spread = await fc.sample(fc.float({ min: -65504, max: 65504, noNaN: true }), { numRuns: 20 * 1001 });
    const source = writeNpz(join(folder, 'a.npz'), { ...featureArrays(), features: floats([20, 1001], spread) });
    const [plain, best] = ['plain', ''].map((level) => {
      const args = ['images', 'build', source, '--keep-all', '--out', join(folder, `db-${level}`)];
      return snapshot(boxwoodJson(args, { env: { BOXWOOD_SIMD: level } }).path)['data.mdb'];
    });
    expect(plain).toBe(best);
  });

  test('a value converts to the same bits in a vector as alone, NaN too', () => {
    const halves = Uint16Array.from({ length: 1 << 16 }, (_, bits) => bits);
    const singles = Uint32Array.from(halves, (bits) => Math.imul(bits, 0x9e3779b1));
    for (const [convert, from, To] of [
      [kernels().halvesToFloats, halves, Uint32Array],
      [kernels().floatsToHalves, singles, Uint16Array],
    ]) {
      const [together, alone] = [new To(from.length), new To(from.length)];
      convert(from, together);
      from.forEach((_, at) => convert(from.subarray(at, at + 1), alone.subarray(at, at + 1)));
      expect(alone.findIndex((bits, at) => bits !== together[at])).toBe(-1);
    }
  });

  test('widening gives what roundTo predicts', async () => {
    await fc.assert(
      fc.property(fc.float(), (value) =>
        Object.is(toNumbers(toFloat16(floats([1], [value])))[0], roundTo('float16', value)),
      ),
    );
  });

  test('the first value that is not finite is found at any position and width', async () => {
    await fc.assert(
      fc.property(fc.nat(4999), fc.constantFrom(NaN, Infinity, -Infinity), (index, bad) => {
        const values = new Float64Array(5000).fill(65504).fill(bad, index, index + 2);
        const arrays = [ndarray('float64', [5000], values), floats([5000], values), toFloat16(floats([5000], values))];
        expect(arrays.map(findNonFinite)).toEqual([index, index, index]);
      }),
    );
    expect(findNonFinite(floats([2], [0, 3e38]))).toBe(-1);
  });
});

test('integers that JSON cannot hold become text', () => {
  const array = ndarray('int64', [2], BigInt64Array.of(7n, 2n ** 62n + 1n));
  expect(arrayToJson(array).data).toEqual([7, '4611686018427387905']);
});

describe('npz', () => {
  const arrays = featureArrays({ rows: 3, dim: 4 });

  test('NumPy reads what we write, stored and deflated', (context) => {
    for (const compress of [false, true]) {
      const path = join(tempFolder(), 'a.npz');
      writeFileSync(path, encodeNpz([...Object.entries(arrays), ['größe', arrays.conf]], compress));
      const read = python(context)(
        'import numpy as np; result = {k: v.ravel().tolist() for k, v in np.load(args).items()}',
        path,
      );
      expect(Object.keys(read)).toEqual(['norm_bb', 'features', 'conf', 'größe']);
      expect(read.features).toEqual(toNumbers(arrays.features));
    }
  });

  test('every truncation is an error, and no flipped bit gives wrong values', async () => {
    const good = encodeNpz([['features', arrays.features]], true);
    for (let length = 0; length < good.length; length++) {
      expect((await failureOf(() => decodeNpz(memorySource(good.subarray(0, length))))).name).toBe('BoxwoodError');
    }
    for (let bit = 0; bit < good.length * 8; bit++) {
      const damaged = Buffer.from(good);
      damaged[bit >> 3] ^= 1 << (bit & 7);
      let decoded = new Map();
      try {
        decoded = decodeNpz(memorySource(damaged));
      } catch (error) {
        expect(error.name).toBe('BoxwoodError');
        expect(error.code).not.toBe('internal');
      }
      for (const array of decoded.values()) expect(toNumbers(array)).toEqual(toNumbers(arrays.features));
    }
  });
});

test('libdeflate and the zlib fallback read each other', async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ maxLength: 3000, size: 'max' }), (bytes) => {
      const viaZlib = Buffer.alloc(bytes.length);
      expect(zlibCodec.inflate(deflate(bytes), viaZlib)).toBe(true);
      const room = Buffer.alloc(bytes.length + 100);
      const viaLibdeflate = inflate(room.subarray(0, zlibCodec.deflate(bytes, room)), bytes.length);
      expect([viaZlib, viaLibdeflate]).toEqual([Buffer.from(bytes), Buffer.from(bytes)]);
    }),
  );
});

test('zlib inflates what the float encoder writes, however skewed the bytes', async () => {
  const recipe = fc.record({
    seed: fc.nat(),
    length: fc.integer({ min: 16_384, max: 70_000 }),
    skew: fc.integer({ min: 1, max: 12 }),
  });
  let usedFloatEncoder = 0;
  await fc.assert(
    fc.property(recipe, ({ seed, length, skew }) => {
      const random = new Random(seed);
      const bytes = Buffer.from(Uint8Array.from({ length }, () => random.fraction() ** skew * 256));
      usedFloatEncoder += Number(kernels().deflateFloats(bytes, Buffer.alloc(length + 500)) > 0);
      return inflateRawSync(deflate(bytes)).equals(bytes) && inflate(deflate(bytes), length).equals(bytes);
    }),
  );
  expect(usedFloatEncoder).toBeGreaterThan(20);
  expect(deflate(Buffer.alloc(100_000)).length).toBeLessThan(1000);
});

describe('msgpack-numpy', () => {
  test('we write its bytes and read them, across the size classes of bin', (context) => {
    const lengths = [0, 2, 127, 128, 32767, 32768];
    const packed = python(context)(
      `
      import numpy as np, uniter_images
      result = [uniter_images.encode({"conf": np.full((n, 1), 0.5, np.float16)}, False).hex() for n in args]
      `,
      lengths,
    );
    lengths.forEach((length, index) => {
      const conf = toFloat16(floats([length, 1], new Float32Array(length).fill(0.5)));
      expect(Buffer.from(encodeMsgpackArrays(new Map([['conf', conf]]))).toString('hex')).toBe(packed[index]);
      expect(arrayToJson(decodeMsgpackArrays(Buffer.from(packed[index], 'hex')).get('conf'))).toEqual(
        arrayToJson(conf),
      );
    });
  });

  test('an array of pickled objects is refused by name', async (context) => {
    const hex = python(context)(
      'import numpy as np, uniter_images; result = uniter_images.encode({"x": np.array([{}])}, False).hex()',
    );
    expect((await failureOf(() => decodeMsgpackArrays(Buffer.from(hex, 'hex')))).message).toBe(
      'field "x": the array holds pickled objects',
    );
  });
});
