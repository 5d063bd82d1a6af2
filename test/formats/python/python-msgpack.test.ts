import { expect, test } from 'vitest';
import { ByteWriter } from '../../../core/formats/bytes/byte-writer.ts';
import { readLz4Frame, writeLz4Frame } from '../../../core/formats/bytes/lz4-frame.ts';
import { parsePythonJson } from '../../../core/formats/json/python-json.ts';
import { writeMsgpack } from '../../../core/formats/python/python-msgpack.ts';
import { python } from '../../support/python.ts';

function written(write) {
  const out = new ByteWriter(8);
  write(out);
  return Buffer.from(out.take());
}

test("msgpack is byte for byte Python's at every change of size", (context) => {
  const { text, packed } = python(context)(`
    import msgpack
    integers = [sign * 2**bits + step for bits in (0, 5, 7, 8, 15, 16, 31, 32, 53, 62) for sign in (1, -1) for step in (-1, 0, 1)]
    sizes = (0, 15, 16, 31, 32, 255, 256, 65535, 65536)
    value = [integers, 2**64 - 1, 1.0, -0.0, 0.3, 1e300, None, True, False, "é猫🙂" * 5]
    value += [["a" * n, "é" * (n // 2), [0] * n, {str(i): i for i in range(n)}] for n in sizes]
    result = dict(text=json.dumps(value), packed=msgpack.dumps(value, use_bin_type=True).hex())`);
  expect(written((out) => writeMsgpack(out, parsePythonJson(text))).equals(Buffer.from(packed, 'hex'))).toBe(true);
});

test("Python's lz4 and we read each other's frames, small and large", (context) => {
  const contents = [1, 100, 200, 100_000].map((count) => 'cat '.repeat(count));
  const frames = contents.map((text) =>
    written((out) => writeLz4Frame(out, () => out.appendText(text))).toString('hex'),
  );
  const theirs = python(context)(
    `
    from lz4.frame import compress, decompress
    result = [compress(decompress(bytes.fromhex(frame))).hex() for frame in args]`,
    frames,
  );
  expect(theirs.map((frame) => readLz4Frame(Buffer.from(frame, 'hex')).toString())).toEqual(contents);
});

test('a frame that would expand past the limit, or is cut, is refused', (context) => {
  const bomb = python(context)(
    'import lz4.frame\nresult = lz4.frame.compress(bytes(80 << 20), store_size=False).hex()',
  );
  expect(() => readLz4Frame(Buffer.from(bomb, 'hex'))).toThrow('larger than 64 MiB');
  expect(() => readLz4Frame(Buffer.from(bomb.slice(0, 200), 'hex'))).toThrow('cut short');
});
