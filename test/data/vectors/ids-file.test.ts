import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readIdsFile } from '../../../core/data/vectors/ids-file.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

async function read(content) {
  const path = join(tempFolder(), 'ids');
  writeFileSync(path, content);
  return Array.from(await readIdsFile(path), String);
}

test.for([
  ['lines', '9007199254740993\ncafé au lait\n'],
  ['Windows lines with a mark and blank lines at the end', '\ufeff9007199254740993 \r\ncafé au lait\r\n\r\n'],
  ['UTF-16', Buffer.from('\ufeff9007199254740993\ncafé au lait', 'utf16le')],
  ['gzip', gzipSync('9007199254740993\ncafé au lait')],
  ['JSON', '[9007199254740993, "café au lait"]'],
  ['indented JSON', '[\n  9007199254740993,\n  "caf\\u00e9 au lait"\n]\n'],
])('ids are read from %s', async ([, content]) => {
  expect(await read(content)).toEqual(['9007199254740993', 'café au lait']);
});

test('lines that start with a bracket are not JSON', async () => {
  expect(await read('[PAD]\n[CLS]\n')).toEqual(['[PAD]', '[CLS]']);
});

test("NumPy's integer and text arrays are read", async (context) => {
  const folder = tempFolder();
  python(context)(
    `
    import numpy as np
    np.save(args + "/int", np.array([2**63 - 1, -5]))
    np.save(args + "/uint", np.array([2**64 - 1], "u8"))
    np.save(args + "/text", np.array(["a", "猫 🐈"]))`,
    folder,
  );
  const lists = await Promise.all(['int', 'uint', 'text'].map((name) => readIdsFile(join(folder, `${name}.npy`))));
  const ids = lists.flatMap((list) => Array.from(list, String));
  expect(ids).toEqual(['9223372036854775807', '-5', '18446744073709551615', 'a', '猫 🐈']);
});

test.for([
  ['a\n\nb', /ids, line 2: the line is empty/],
  ['a\nb\0', /ids, line 2: .*control character/],
  ['// ids\n["a"]', /ids, line 2: a JSON list starts here/],
  ['["a", 1.5]', /ids, row 1: an id must be an integer or text/],
  ['["a", ', /ids, line 1/],
])('bad ids are refused with their place: %#', async ([content, message]) => {
  await expect(read(content)).rejects.toThrow(message);
});
