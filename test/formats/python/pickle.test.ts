import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';
import { encodePickle, float, tuple } from '../../../core/formats/python/pickle-writer.ts';
import { decodeObjectNpy, decodePickle, decodePickles, streamPickle } from '../../../core/formats/python/pickle.ts';
import { encodePickledTensors, encodeTorch } from '../../../core/formats/python/torch-writer.ts';
import { decodeTorch } from '../../../core/formats/python/torch.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { encodeLegacyTorch } from '../../support/legacy-torch.ts';

const hex = (text) => Buffer.from(text, 'hex');
const latin1 = (text) => Buffer.from(text, 'latin1');
const plain = (array) => [array.dtype, array.shape, toNumbers(array)];
const matrix = ndarray('float32', [2, 2], Float32Array.of(1, 2, 3, 4.5));

test.for(['base', 'torch'])('every protocol is read, as the NumPy of the %s environment writes it', (name, context) => {
  const pickles = python(
    context,
    name,
  )(`
    import collections, pickle, numpy as np
    grid = np.arange(6).reshape(2, 3)
    shared = [1]
    value = collections.OrderedDict(
        atoms=[None, True, -7, 70000, 2**63 - 1, -2**70, 0.1, float("inf"), "é猫🐈\\\\u\\n", b"\\xff\\0", b"", (1, (2,))],
        sets=[{1}, frozenset("a")], shared=[shared, shared], counts=collections.defaultdict(list, a=[1]),
        scalars=[np.int64(2**62 + 1), np.float16(0.5), np.bool_(True), np.str_("né")],
        arrays=[grid.astype("f2"), np.asfortranarray(grid.astype(">f4")), np.zeros((0, 3), "u1")],
        objects=np.array([{"a": 1}, None]), text=np.array(["a", "猫b"]))
    result = [pickle.dumps(value, protocol).hex() for protocol in range(6)]`);
  const values = [...decodePickles(memorySource(hex(pickles.join(''))))];
  expect(values).toHaveLength(6);
  for (const value of values) {
    const { arrays, ...rest } = Object.fromEntries(value);
    const atoms = [null, true, -7, 70000, 2n ** 63n - 1n, -(2n ** 70n), 0.1, Infinity, 'é猫🐈\\u\n'];
    expect(rest).toEqual({
      atoms: [...atoms, hex('ff00'), hex(''), [1, [2]]],
      sets: [new Set([1]), new Set(['a'])],
      shared: [[1], [1]],
      counts: new Map([['a', [1]]]),
      scalars: [2n ** 62n + 1n, 0.5, true, 'né'],
      objects: { shape: [2], items: [new Map([['a', 1]]), null] },
      text: { shape: [2], items: ['a', '猫b'] },
    });
    const grid = [
      [2, 3],
      [0, 1, 2, 3, 4, 5],
    ];
    expect(arrays.map(plain)).toEqual([
      ['float16', ...grid],
      ['float32', ...grid],
      ['uint8', [0, 3], []],
    ]);
  }
});

test('Python 2 strings are text, and also serve as array data', () => {
  expect(decodePickle(latin1("(lp1\nS'caf\\xc3\\xa9\\n'\np2\naI01\naL5L\naU\x01\xffa."))).toEqual([
    'café\n',
    true,
    5,
    hex('ff'),
  ]);
  const array =
    'cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85U\x01b\x87R(K\x01K\x02\x85' +
    'cnumpy\ndtype\nU\x02u1K\0K\x01\x87R(K\x03U\x01|NNNtb\x89U\x02\xc3\xa9tb.';
  expect(plain(decodePickle(latin1(array)))).toEqual(['uint8', [2], [0xc3, 0xa9]]);
});

test('an npy of objects gives the dict that was saved', (context) => {
  const file = python(context)(`
    import io, numpy as np
    file = io.BytesIO()
    np.save(file, {"bbox": np.ones(2, "f4")})
    result = file.getvalue().hex()`);
  expect(plain(decodeObjectNpy(hex(file)).get('bbox'))).toEqual(['float32', [2], [1, 1]]);
});

test('a name outside the allow-list is refused, and nothing runs', async () => {
  const marker = join(tempFolder(), 'ran');
  const error = await failureOf(() => decodePickle(latin1(`cos\nmkdir\n(V${marker}\ntR.`)));
  expect(error.message).toMatch(/byte 0: the pickle names "os.mkdir"/);
  expect(existsSync(marker)).toBe(false);
});

test.for([
  ['a list inside itself', ']q\0h\0a.', 'limit-exceeded'],
  ['deep nesting', `N${'\x85'.repeat(100000)}.`, 'limit-exceeded'],
  ['a length past the end', '\x8e\xff\xff\xff\xff\xff\0\0\0', 'truncated'],
  ['a newer protocol', '\x80\x06N.', 'newer-format'],
])('%s is refused', async ([, text, code]) => {
  expect((await failureOf(() => decodePickle(latin1(text)))).code).toBe(code);
});

test('a changed byte gives a value or a clear error', async () => {
  const files = [encodePickle, encodeTorch, encodeLegacyTorch, encodePickledTensors].map((encode) =>
    encode({ a: [matrix, 'b'] }),
  );
  const change = fc.property(fc.constantFrom(...files), fc.nat(), fc.nat(255), (file, at, byte) => {
    try {
      decodeTorch(Buffer.from(file).fill(byte, at % file.length, (at % file.length) + 1));
    } catch (error) {
      expect(error.name, error.stack).toBe('BoxwoodError');
    }
  });
  await fc.assert(change, { seed: 1, numRuns: 3000 });
});

test('a streamed list comes in groups', () => {
  const items = Array.from({ length: 2500 }, (_, index) => index);
  const groups = [...streamPickle(memorySource(encodePickle(items)), (stack) => stack.length === 1)];
  expect(groups.map(({ values }) => values.length)).toEqual([1000, 1000, 500]);
  expect(groups.flatMap(({ values }) => values)).toEqual(items);
});

test('Python reads what is written', (context) => {
  const value = {
    a: tuple(null, -129, 2n ** 63n, -(2n ** 40n), float(1), 'é', hex('ff')),
    b: new Map([[1, [matrix, matrix]]]),
  };
  const shown = python(context)(
    `
    import pickle, warnings
    warnings.simplefilter("error")
    values = [pickle.loads(bytes.fromhex(text)) for text in args]
    result = [[repr(value["a"]), value["b"][1][1].tolist()] for value in values]`,
    [2, 4].map((protocol) => encodePickle(value, { protocol }).toString('hex')),
  );
  const expected = [
    "(None, -129, 9223372036854775808, -1099511627776, 1.0, 'é', b'\\xff')",
    [
      [1, 2],
      [3, 4.5],
    ],
  ];
  expect(shown).toEqual([expected, expected]);
});

test('torch files are read with their views, and torch reads ours', (context) => {
  const folder = tempFolder();
  const value = { m: matrix, ids: ndarray('int64', [0], new BigInt64Array()), epoch: 3 };
  const ours = [encodeTorch, encodeLegacyTorch, encodePickledTensors].map((encode) => encode(value).toString('hex'));
  const loaded = python(context, 'torch')(
    `
    import io, pickle, torch
    grid = torch.arange(400.).reshape(20, 20)
    value = dict(view=grid[1:3, 2:6:2].T, column=grid[:2, 1], brain=torch.tensor([1.5, -2]).bfloat16(),
                 parameter=torch.nn.Parameter(torch.ones(1)), state=torch.nn.Linear(3, 1).state_dict())
    torch.save({**value, "wide": torch.tensor([65535], dtype=torch.uint16)}, args["folder"] + "/zip")
    torch.save(value, args["folder"] + "/legacy", _use_new_zipfile_serialization=False)
    with open(args["folder"] + "/plain", "wb") as file: pickle.dump(value, file)
    zipped, legacy, pickled = map(bytes.fromhex, args["ours"])
    values = [torch.load(io.BytesIO(data), weights_only=True) for data in (zipped, legacy)] + [pickle.loads(pickled)]
    result = [[value["m"].tolist(), str(value["ids"].dtype), value["epoch"]] for value in values]`,
    { folder, ours },
  );
  expect(loaded).toEqual(
    Array(3).fill([
      [
        [1, 2],
        [3, 4.5],
      ],
      'torch.int64',
      3,
    ]),
  );
  for (const name of ['zip', 'legacy', 'plain']) {
    const read = decodeTorch(readFileSync(join(folder, name)));
    expect(plain(read.get('view'))).toEqual(['float32', [2, 2], [22, 42, 24, 44]]);
    expect(plain(read.get('column'))).toEqual(['float32', [2], [1, 21]]);
    expect(plain(read.get('brain'))).toEqual(['float32', [2], [1.5, -2]]);
    expect(plain(read.get('parameter'))).toEqual(['float32', [1], [1]]);
    expect(read.get('state').get('weight').shape).toEqual([1, 3]);
    if (name === 'zip') expect(plain(read.get('wide'))).toEqual(['uint16', [1], [65535]]);
  }
});
