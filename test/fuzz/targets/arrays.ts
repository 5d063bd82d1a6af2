// Parsers of bytes in memory.
import { encodeZip, listZip, readZipEntry } from '../../../core/formats/archives/zip.ts';
import { decodeMsgpackArrays, encodeMsgpackArrays } from '../../../core/formats/arrays/msgpack-numpy.ts';
import { decodeNpy, encodeNpy } from '../../../core/formats/arrays/npy.ts';
import { decodeNpz, encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { decodeBase64 } from '../../../core/formats/bytes/base64.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';
import { ByteWriter } from '../../../core/formats/bytes/byte-writer.ts';
import { readLz4Frame, writeLz4Frame } from '../../../core/formats/bytes/lz4-frame.ts';
import { JsonMembers } from '../../../core/formats/json/json-members.ts';
import { parsePythonJson, stringifyPythonJson } from '../../../core/formats/json/python-json.ts';
import { encodePickle, tuple } from '../../../core/formats/python/pickle-writer.ts';
import { decodePickle } from '../../../core/formats/python/pickle.ts';
import { readMsgpackAsJson, writeMsgpack } from '../../../core/formats/python/python-msgpack.ts';
import { encodePickledTensors, encodeTorch } from '../../../core/formats/python/torch-writer.ts';
import { decodeTorch } from '../../../core/formats/python/torch.ts';
import { damagedFiles } from '../target.ts';
import { halves, integers, matrix, samplesOf } from './samples.ts';
import { encodeLegacyTorch } from '../../support/legacy-torch.ts';

const DOCUMENT = '{"1": 12, "b\\u00e9": [1.0, -2e-3, NaN, 12345678901234567890], "c": {"d": [true, null, "x\\n"]}}';
const ARRAYS = new Map(Object.entries({ features: matrix, conf: halves, ids: integers }));
/** As Python 2 writes `{'a': [1, 2.5, u'é', 10**20], 'b': (set([3]), None)}`. */
const PROTOCOL_0 =
  "(dp0\nS'a'\np1\n(lp2\nI1\naF2.5\naV\\u00e9\np3\naL100000000000000000000L\nasS'b'\np4\n(c__builtin__\nset\np5\n((lp6\nI3\natp7\nRp8\nNg2\ntp9\ns.";

export function written(write) {
  const out = new ByteWriter(64);
  write(out);
  return Buffer.from(out.take());
}

const framed = (bytes) => written((out) => writeLz4Frame(out, () => out.append(bytes)));
const parsing = (parse, contents) => damagedFiles(() => samplesOf(contents(), { parse }));

/** A zip with one member open to damage, and its checksum kept right. */
export function zipMember(zip, index) {
  const source = memorySource(zip);
  const members = listZip(source).map((entry) => [entry.name, readZipEntry(source, entry)]);
  return {
    content: members[index][1],
    wrap: (bytes) => encodeZip(members.with(index, [members[index][0], bytes]), false),
  };
}

function readMembers(bytes) {
  const members = new JsonMembers(bytes);
  members.wholeNumbers();
  for (let index = 0; index < Math.min(members.count, 100); index++) {
    members.valueAt(members.indexOf(members.nameAt(index)));
  }
}

export const arrayTargets = {
  npy: parsing(decodeNpy, () => ({
    'plain.npy': encodeNpy(matrix),
    'fortran.npy': Buffer.from(
      encodeNpy(halves).toString('latin1').replace('False', 'True ').replace('<', '>'),
      'latin1',
    ),
  })),

  npz: parsing(
    (bytes) => decodeNpz(memorySource(bytes)),
    () => ({ 'stored.npz': encodeNpz(ARRAYS, false), 'deflated.npz': encodeNpz(ARRAYS, true) }),
  ),

  base64: parsing(
    (bytes) => decodeBase64(Buffer.from(bytes).toString('latin1')),
    () => ({ text: Buffer.from(matrix.bytes.subarray(1)).toString('base64') }),
  ),

  'msgpack-numpy': parsing(decodeMsgpackArrays, () => ({ record: encodeMsgpackArrays(ARRAYS) })),

  msgpack: parsing(
    (bytes) => JSON.stringify(readMsgpackAsJson(bytes)),
    () => ({ record: written((out) => writeMsgpack(out, parsePythonJson(DOCUMENT))) }),
  ),

  lz4: parsing(readLz4Frame, () => ({
    stored: framed(Buffer.from(DOCUMENT)),
    compressed: framed(Buffer.from(DOCUMENT.repeat(20))),
  })),

  json: parsing(
    (bytes) => stringifyPythonJson(parsePythonJson(bytes.toString())),
    () => ({ 'a.json': DOCUMENT }),
  ),

  'json-members': parsing(readMembers, () => ({ 'a.json': DOCUMENT, 'id2len.json': '{"1": 5, "22": 17, "3": 400}' })),

  pickle: parsing(decodePickle, () => {
    const value = { matrix, ids: tuple(1, 2n ** 70n, -0.5, 'é', null, true), raw: Buffer.from('abc'), integers };
    return { 0: PROTOCOL_0, 2: encodePickle(value, { protocol: 2 }), 4: encodePickle(value, { protocol: 4 }) };
  }),

  torch: damagedFiles(() => {
    const value = { epoch: 3, model_state_dict: { weight: matrix, steps: integers } };
    const contents = {
      'zip.pt': encodeTorch(value),
      'legacy.pt': encodeLegacyTorch(value),
      'tensors.pkl': encodePickledTensors(value),
    };
    return [
      ...samplesOf(contents, { parse: decodeTorch }),
      { name: 'inner.pt', ...zipMember(encodeTorch(value), 0), parse: decodeTorch },
    ];
  }),
};
