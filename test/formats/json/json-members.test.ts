import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { Random } from '../../../core/base/random.ts';
import { FileSource } from '../../../core/formats/bytes/file-source.ts';
import { JsonMembers, ONE_STRING, OTHER_VALUE, readMemberPieces } from '../../../core/formats/json/json-members.ts';
import { stringifyPythonJson } from '../../../core/formats/json/python-json.ts';
import { keyAt } from '../../../core/formats/text/key-table.ts';
import { tempFolder } from '../../support/files.ts';

const membersOf = (text) => new JsonMembers(Buffer.from(text));

test('names from several objects are joined into lists, across the blocks of the output', () => {
  const names = Array.from({ length: 80_000 }, (_, index) => (index % 7 ? `n${index}` : `"é],\n[${index}`));
  const objects = [names.slice(0, 30_000), names.slice(30_000)].map((own) =>
    membersOf(`{${own.map((name) => `${JSON.stringify(name)}: 1`).join(', ')}}`),
  );
  const rows = Uint32Array.from(names, (_, item) => (item < 30_000 ? item : item - 30_000));
  const order = new Random(1).shuffle(Uint32Array.from(names.keys()));
  const [starts, ends] = [Uint32Array.of(70_000, 0, 5), Uint32Array.of(79_000, 1, 70_000)];
  const joined = JsonMembers.joinNames(objects, [30_000, 80_000], rows, { order, starts, ends });
  const expected = Array.from(starts, (start, list) =>
    Array.from(order.subarray(start, ends[list]), (item) => names[item]),
  );
  expect(`[[${joined}]]`.replaceAll('],\n[', '],[') === JSON.stringify(expected)).toBe(true);
});

test('only values written in digits alone are whole numbers', () => {
  const numbers = membersOf(
    '{"a": 0, "b": 4096, "c": -1, "d": 1.5, "e": "7", "f": 99999999999999999999999}',
  ).wholeNumbers();
  expect([...numbers]).toEqual([0, 4096, ...new Array(4).fill(2 ** 32 - 1)]);
});

test('an object that is cut anywhere is refused', () => {
  const text = '{"a\\"": [1, {"b": "}"}], "c": 2}';
  expect(membersOf(text).count).toBe(2);
  for (let end = 0; end < text.length; end++) expect(() => membersOf(text.slice(0, end))).toThrow('broken JSON');
});

const unpacked = (keys) => Array.from(keys.ends, (_, index) => keyAt(keys, index));

test('names and strings are unquoted as the parser does it, and other values are left to the parser', () => {
  const odd = ['', 'a"b\\c/\b\f\n\r\t\0', 'é', '猫', '😀', 'x'.repeat(40)];
  for (const quote of [stringifyPythonJson, JSON.stringify]) {
    const members = membersOf(`{${odd.map((text) => `${quote(text)}: [ ${quote(text)} ,"\\/" ]`)}}`);
    expect(unpacked(members.names())).toEqual(odd);
    expect(unpacked(members.strings().keys)).toEqual(odd.flatMap((text) => [text, '/']));
  }
  const others = ['7', '[]', '["a", 1]', '["a",]', '["a" "b"]', '"a"b', '"\\x"', '"\\ud800"', '"\\u12"', '[["a"]]'];
  const { keys, counts } = membersOf(`{"a": "1", ${others.map((value) => `"b": ${value}`)}, "c": ["2"]}`).strings();
  expect([...counts]).toEqual([ONE_STRING, ...others.map(() => OTHER_VALUE), 1]);
  expect(unpacked(keys)).toEqual(['1', '2']);
  expect(unpacked(membersOf('{"\\ud800": 1}').names())).toEqual(['\ufffd']);
  expect(() => membersOf('{"\\x": 1}').names()).toThrow('valid backslash escapes');
});

test('pieces of any size give the members, or the error, of the whole', async () => {
  const path = join(tempFolder(), 'a.json');
  const listOf = (members) =>
    Array.from({ length: members.count }, (_, at) => [members.nameAt(at), members.valueAt(at)]);
  const outcome = (read) => read().catch(({ code, reason, place }) => [code, reason.split(', but')[0], place.line]);
  const whole = '\ufeff{\n"a\\"": [1, {"b": "}"}],\n"é": 22,"d":"x,\\"y" ,\n "e": 4444}\n        ';
  const texts = [
    ...Array.from(whole, (_, end) => whole.slice(0, end + 1)),
    ...['', '{}', '[1, 2, 3, 4, 5, 6]', `${whole}x`, whole.replace('4}', '4,}'), whole.replace('22,', '22')],
  ];
  for (const bytes of [...texts.map((text) => Buffer.from(text)), Buffer.from(whole, 'utf16le')]) {
    writeFileSync(path, bytes);
    const expected = await outcome(async () => listOf(new JsonMembers(bytes)));
    const file = new FileSource(path);
    for (const pieceBytes of [4, 7, 16, 31, 1000]) {
      const found = await outcome(async () => {
        const members = [];
        for await (const piece of readMemberPieces(file, silentContext(), pieceBytes)) members.push(...listOf(piece));
        return members;
      });
      expect(found, `${bytes} in pieces of ${pieceBytes}`).toEqual(expected);
    }
    file.close();
  }
});
