// The limits of docs/reference/formats.md, through the real command line. Each input claims or holds more than the memory cap.
import { appendFileSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { constants, deflateRawSync, gzipSync } from 'node:zlib';
import { compressFrameSync } from 'lz4-napi';
import { beforeAll, expect, test } from 'vitest';
import { encodeZip } from '../../core/formats/archives/zip.ts';
import { encodeNpyHeader } from '../../core/formats/arrays/npy.ts';
import { encodeSafetensorsHeader } from '../../core/formats/arrays/safetensors.ts';
import { OP } from '../../core/formats/python/pickle-tokens.ts';
import { frameExample } from '../../core/formats/tfrecord/tfrecord.ts';
import { recordsAddon } from '../../core/native/records.ts';
import { boxwood, launcher } from '../support/cli.ts';
import { editEntry } from '../support/damage.ts';
import { tempFolder } from '../support/files.ts';
import { ints, numbered, writeRecords } from '../support/records.ts';
import { makeTextDb, textBuildInput, writeJson } from '../support/texts.ts';
import { matrixOf, writeNpy } from '../support/vectors.ts';
import { spawnCapped } from './capped.ts';

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const CAP_MIB = 1024;
/** A command that hangs is killed, so that it fails its own test and does not slow the others. */
const HANG_MS = 120_000;

// The first command may bundle the engine, which is not to happen under the cap.
beforeAll(() => boxwood(['inspect', launcher]));

async function capped(args, cwd) {
  const child = spawnCapped(CAP_MIB, [launcher, ...args, '--json'], { cwd, timeout: HANG_MS, killSignal: 'SIGKILL' });
  const closed = new Promise((resolve) => child.on('close', resolve));
  const [stdout, stderr, status] = await Promise.all([text(child.stdout), text(child.stderr), closed]);
  return { status, stdout, stderr };
}

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, 'latin1')));
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);

/** `start`, and then 2 GiB of `fill`. */
const gzipBomb = (start, fill) => bytes(gzipSync(start), ...Array(2048).fill(gzipSync(Buffer.alloc(MIB, fill))));

/** One member that inflates to 2 GiB after `start`, and claims `size`. */
function zipBomb(name, start, size) {
  const piece = (content) => deflateRawSync(content, { finishFlush: constants.Z_FULL_FLUSH });
  const deflated = bytes(piece(start), ...Array(2048).fill(piece(Buffer.alloc(MIB))), deflateRawSync(''));
  const zip = Buffer.from(encodeZip([[name, deflated]], false));
  const entry = zip.lastIndexOf('PK\x01\x02');
  zip.writeUInt16LE(8, entry + 10);
  zip.writeUInt32LE(size, entry + 24);
  return zip;
}

/** A list in which each of 26 levels holds the one below it twice. */
const SHARED_LISTS = bytes([OP.PROTO, 2, OP.EMPTY_LIST], ...Array(26).fill([OP.DUP, OP.TUPLE2]), [OP.STOP]);
const recordHeader = (size) => bytes(u64(size), u64(recordsAddon().maskedCrc(u64(size))).subarray(0, 4));

/** An Example with one feature of 2^27 zeros. */
function manyIntegers() {
  const varint = (value) => [0, 7, 14, 21, 28].map((shift) => ((value >> shift) & 0x7f) | (shift < 28 ? 0x80 : 0));
  const tags = [0x0a, 0x0a, 0x12, 0x1a, 0x0a];
  const payload = Buffer.alloc(30 + 2 ** 27);
  payload.set(tags.flatMap((tag, level) => [tag, ...varint(payload.length - 6 * (level + 1))]));
  return gzipSync(bytes(...frameExample(payload)), { level: 1 });
}

const VECTORS = 'vectors import input --out out';
const IDS = 'vectors import v.npy --ids input --out out';
const IMAGES = 'images build input.npz --out out --threads 1';
const TEXTS = 'text build input --tokenizer vocab.txt --out out --threads 1';
const VOCABULARY = 'text build captions.json --tokenizer input --out out --threads 1';
const RECORDS = 'records scan input --threads 1';
const FEATURES_HEADER = encodeNpyHeader('float32', [2 ** 18, 2048]);

// prettier-ignore
test.each([
  ['an npy that claims a terabyte', VECTORS, () => encodeNpyHeader('float32', [2 ** 28, 1024]), /bytes are needed, but it ends/],
  ['an npy header of 4 GiB', VECTORS, () => bytes('\x93NUMPY\x02\0\xff\xff\xff\xff'), /header claims 4294967295 bytes/],
  ['a row of 2^21 dimensions', VECTORS, () => `1 ${2 ** 21}\n\x01 \x01\x01`, /the limit is 1,048,576/],
  ['a safetensors file that claims a terabyte', VECTORS, () => encodeSafetensorsHeader({ a: { dtype: 'float32', shape: [2 ** 28, 1024] } }, 128), /bytes are needed/],
  ['a zip bomb', IMAGES, () => zipBomb('features.npy', FEATURES_HEADER, FEATURES_HEADER.length + 2 * GIB), /the limit is 1(\.00)? GiB/],
  ['a zip bomb that claims to be small', VECTORS, () => zipBomb('a.npy', encodeNpyHeader('float32', [2, 4]), 160), /damaged/],
  ['a pickle that claims a terabyte', VECTORS, () => bytes([OP.PROTO, 4, OP.BINBYTES8], u64(2 ** 40)), /bytes are needed/],
  ['a deep pickle', TEXTS, () => bytes([OP.PROTO, 2, OP.NONE], Buffer.alloc(100_000, OP.TUPLE1), [OP.STOP]), /deeper than 200 levels/],
  ['a pickle of shared lists', TEXTS, () => SHARED_LISTS, /holds more than [\d,]+ values/],
  ['a gzip bomb of a pickle', TEXTS, () => gzipBomb(bytes([OP.PROTO, 2]), 'N'), /larger than 256 MiB/],
  ['deep JSON', TEXTS, () => '['.repeat(MIB), /deeper than 200 levels/],
  ['a JSON integer of a million digits', TEXTS, () => `[{"caption": "a", "image": ${'7'.repeat(MIB)}}]`, /more than 4300 digits/],
  ['a gzip bomb in a JSON item', TEXTS, () => gzipBomb('[{"caption": "', 'a'), /larger than 64 MiB/],
  ['a gzip bomb in a JSON line', TEXTS, () => gzipBomb('{"caption": "a"}\n{"caption": "', 'a'), /line 2.*longer than 64 MiB/],
  ['a gzip bomb of CSV cells', TEXTS, () => gzipBomb(`image,caption\n${'1.jpg,a dog\n'.repeat(300)}`, ','), /line 302.*more than 65,536 cells/],
  ['a gzip bomb in a line of vectors', VECTORS, () => gzipBomb('0.5 1.5\n'.repeat(300), '7'), /longer than 64 MiB/],
  ['a gzip bomb of ids', IDS, () => gzipBomb('a', '\n'), /more than 67,108,864 lines/],
  ['a gzip bomb of a vocabulary', VOCABULARY, () => gzipBomb('[UNK]\n', 'a'), /larger than 256 MiB/],
  ['a TFRecord that claims 2 GiB', RECORDS, () => gzipBomb(recordHeader(2 * GIB), 0), /the limit is 1(\.00)? GiB/],
  ['a TFRecord of 2^27 integers', RECORDS, manyIntegers, /more than 67,108,864 values/],
  ['deep YAML', 'records batches v.npy --config input --out out', () => '['.repeat(100_000), /broken YAML/],
])('%s is refused', async (_, command, content, reason) => {
  const folder = tempFolder();
  textBuildInput(folder);
  writeNpy(join(folder, 'v.npy'), matrixOf([[1, 2]]));
  writeFileSync(join(folder, /input\S*/.exec(command)[0]), content());
  const { status, stdout, stderr } = await capped(command.split(' '), folder);
  expect(stdout + stderr).toMatch(reason);
  expect(stdout + stderr).toContain('input');
  expect(status).toBe(1);
});

test('a schema whose length would fill gigabytes is refused', async () => {
  const folder = tempFolder();
  writeRecords(
    join(folder, 'input'),
    numbered(1000, (id) => ({ id: ints(id) })),
  );
  writeJson(join(folder, 's.json'), { schema: [{ feature_name: 'id', dtype: 'int64_list', length: 10_000_000 }] });
  const { stderr } = await capped([...RECORDS.split(' '), '--schema', 's.json'], folder);
  expect(stderr).toMatch(/field "id": records lack the 10,000,000 values/);
});

test('an LZ4 bomb is refused', async () => {
  const { path } = await makeTextDb(tempFolder());
  const frame = compressFrameSync(Buffer.alloc(64 << 10));
  const [header, block, end] = [frame.subarray(0, 7), frame.subarray(7, -4), frame.subarray(-4)];
  await editEntry(path, '1', () => bytes(header, ...Array(2 ** 15).fill(block), end));
  const { stdout, stderr } = await capped(['inspect', path, '--key', '1']);
  expect(stdout + stderr).toMatch(/key \\?"1\\?": the record is larger than 64 MiB/);
});

test('a manifest of 2 GiB is refused', async () => {
  const folder = tempFolder();
  mkdirSync(join(folder, 'set'));
  writeFileSync(join(folder, 'set/manifest.json'), '');
  truncateSync(join(folder, 'set/manifest.json'), 2 * GIB);
  const { stdout, stderr } = await capped(['verify', 'set'], folder);
  expect(stdout + stderr).toMatch(/manifest is larger than 256/);
});

test('an npy of 6 GiB opens under the same cap', async () => {
  const path = join(tempFolder(), 'large.npy');
  const header = encodeNpyHeader('float32', [3 * 2 ** 20, 512]);
  writeFileSync(path, header);
  truncateSync(path, header.length + 6 * GIB);
  const { stdout } = await capped(['inspect', path]);
  expect(JSON.parse(stdout)).toMatchObject({ count: 3 * 2 ** 20, dim: 512 });
});

test('annotations of 640 MiB, more than a string can hold, are read under the same cap', async () => {
  const path = join(tempFolder(), 'captions.json.gz');
  const item = JSON.stringify({ image: '1.jpg', caption: 'a dog '.repeat(170) });
  const piece = gzipSync(`${item},`.repeat(1000));
  writeFileSync(path, bytes(gzipSync('['), ...Array(640).fill(piece)));
  appendFileSync(path, gzipSync(`${item}]`));
  const { stdout } = await capped(['inspect', path]);
  expect(JSON.parse(stdout)).toMatchObject({ kind: 'annotations', count: 640_001 });
});
