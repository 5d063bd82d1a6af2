import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { JsonMembers } from '../../../core/formats/json/json-members.ts';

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
