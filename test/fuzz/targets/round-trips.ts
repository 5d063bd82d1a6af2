// What is written is read back unchanged.
import { deepStrictEqual, ok } from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { BadItems } from '../../../core/base/bad-items.ts';
import { silentContext } from '../../../core/base/context.ts';
import { decodeMsgpackArrays, encodeMsgpackArrays } from '../../../core/formats/arrays/msgpack-numpy.ts';
import { byteLengthOf, DTYPES, ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { decodeNpy, encodeNpy } from '../../../core/formats/arrays/npy.ts';
import { decodeNpz, encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { encodeSafetensorsHeader, readSafetensors } from '../../../core/formats/arrays/safetensors.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';
import { readLz4Frame, writeLz4Frame } from '../../../core/formats/bytes/lz4-frame.ts';
import { readJsonLineBatches } from '../../../core/formats/json/json-lines.ts';
import { JsonMembers } from '../../../core/formats/json/json-members.ts';
import { outlineJson, parseItem, readJsonBatches } from '../../../core/formats/json/json-outline.ts';
import { parsePythonJson, stringifyPythonJson } from '../../../core/formats/json/python-json.ts';
import { encodePickle } from '../../../core/formats/python/pickle-writer.ts';
import { decodePickle } from '../../../core/formats/python/pickle.ts';
import { readMsgpackAsJson, writeMsgpack } from '../../../core/formats/python/python-msgpack.ts';
import { encodePickledTensors, encodeTorch } from '../../../core/formats/python/torch-writer.ts';
import { decodeTorch, STORAGE_CLASSES } from '../../../core/formats/python/torch.ts';
import { readWholeText } from '../../../core/formats/text/text-input.ts';
import { examplesOf } from '../../../core/formats/tfrecord/examples.ts';
import { readTfRecords } from '../../../core/formats/tfrecord/read-records.ts';
import { recordBytes } from '../../support/records.ts';
import { property } from '../target.ts';
import { written } from './arrays.ts';
import { utf32 } from './samples.ts';
import { encodeLegacyTorch } from '../../support/legacy-torch.ts';

const text = fc.oneof(fc.string(), fc.string({ unit: 'binary' }), fc.string({ unit: 'binary', size: 'medium' }));
const mapOf = (values) => fc.array(fc.tuple(text, values), { maxLength: 4 }).map((entries) => new Map(entries));
const number = fc.oneof(
  fc.integer(),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true, noInteger: true }),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, number, fc.boolean(), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 4 }),
    mapOf(tie('value')),
  ),
}));
const array = fc
  .tuple(fc.constantFrom(...Object.keys(DTYPES)), fc.array(fc.nat(5), { maxLength: 3 }))
  .chain(([dtype, shape]) => {
    const size = byteLengthOf(dtype, shape);
    return fc.uint8Array({ minLength: size, maxLength: size }).map((bytes) => ndarray(dtype, shape, bytes));
  });
const feature = fc.oneof(
  fc.float32Array({ noNaN: true }),
  fc.bigInt64Array(),
  fc.array(fc.uint8Array().map((bytes) => Buffer.from(bytes))),
  fc.constant(null),
);

function plain(item) {
  if (Array.isArray(item)) return item.map(plain);
  return item instanceof Map ? Object.fromEntries(Array.from(item, ([key, inner]) => [key, plain(inner)])) : item;
}

function saved(folder, content) {
  writeFileSync(join(folder, 'file'), content);
  return join(folder, 'file');
}

async function itemsIn(batches) {
  return (await Array.fromAsync(batches)).flatMap((batch) => Array.from(batch.ends, (_, at) => parseItem(batch, at)));
}

const ENCODINGS = [
  (content) => Buffer.from(content),
  (content) => Buffer.from(content, 'utf16le'),
  (content) => Buffer.from(content, 'utf16le').swap16(),
  utf32,
  (content) => utf32(content).swap32(),
];

export const roundTripTargets = {
  'arrays-round-trip': property(array, (one) => {
    const named = new Map([['é', one]]);
    const torchWriters = STORAGE_CLASSES[one.dtype] ? [encodeTorch, encodeLegacyTorch, encodePickledTensors] : [];
    const copies = [
      decodeNpy(encodeNpy(one)),
      ...[false, true].map((compress) => decodeNpz(memorySource(encodeNpz(named, compress))).get('é')),
      decodeMsgpackArrays(encodeMsgpackArrays(named)).get('é'),
      readSafetensors(memorySource(Buffer.concat([encodeSafetensorsHeader({ one }, 128), one.bytes]))).get('one'),
      ...[2, 4].map((protocol) => decodePickle(encodePickle(one, { protocol }))),
      ...torchWriters.map((encode) => decodeTorch(encode(one))),
    ];
    for (const { dtype, shape, bytes } of copies) deepStrictEqual({ dtype, shape, bytes: new Uint8Array(bytes) }, one);
  }),

  'values-round-trip': property(mapOf(value), (one) => {
    const document = stringifyPythonJson(one);
    deepStrictEqual(parsePythonJson(document), one);
    deepStrictEqual(decodePickle(encodePickle(one)), one);
    const frame = written((out) => writeLz4Frame(out, () => writeMsgpack(out, one)));
    deepStrictEqual(readMsgpackAsJson(readLz4Frame(frame)), plain(one));
    const members = new JsonMembers(Buffer.from(document));
    const entries = Array.from({ length: members.count }, (_, at) => [members.nameAt(at), members.valueAt(at)]);
    deepStrictEqual(entries, [...one]);
  }),

  'json-files-round-trip': property(
    fc.tuple(fc.array(mapOf(value), { minLength: 2 }), fc.constantFrom(undefined, 0, 2)),
    async ([rows, indent], folder) => {
      const outline = await outlineJson(saved(folder, stringifyPythonJson(rows, indent)), silentContext());
      deepStrictEqual(await itemsIn(readJsonBatches(outline.lists.get(''))), rows);
      const objects = rows.filter((row) => row.size > 0);
      const between = indent === undefined || objects.length % 2 ? '\n' : '';
      const path = saved(folder, objects.map((row) => stringifyPythonJson(row, indent)).join(between));
      deepStrictEqual(await itemsIn(readJsonLineBatches(path)), objects);
    },
  ),

  'text-round-trip': property(fc.tuple(text, fc.constantFrom('\ufeff', 'id')), async ([rest, start], folder) => {
    for (const encode of ENCODINGS) {
      const found = await readWholeText(saved(folder, encode(`${start}, ${rest}`)), 1 << 20);
      deepStrictEqual(found, `${start.replace('\ufeff', '')}, ${rest.replace(/\r\n?/g, '\n')}`);
    }
  }),

  'tfrecord-round-trip': property(fc.array(mapOf(feature), { minLength: 1 }), async (records, folder) => {
    const path = saved(folder, recordBytes(records.map(Object.fromEntries)));
    const [{ signal }, found] = [silentContext(), []];
    for await (const chunk of readTfRecords(path, { bad: new BadItems(false), signal }))
      found.push(...examplesOf(chunk));
    ok(found.every(({ lists }) => !lists));
    deepStrictEqual(
      found.map(({ features }) => features),
      records,
    );
  }),
};
