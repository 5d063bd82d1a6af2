import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { Random } from '../../../core/base/random.ts';
import { KeyTable, packKeys } from '../../../core/formats/text/key-table.ts';

function tableOf(keys) {
  const table = new KeyTable();
  table.pushAll(packKeys(keys));
  return table;
}

test('a table numbers keys as a Map does', async () => {
  const random = new Random(1);
  const keys = Array.from({ length: 20_000 }, () => `é${random.below(9000)}`.slice(random.below(3)));
  const distinct = [...new Set(keys)];
  const numbers = new Map(distinct.map((key, row) => [key, row]));
  const table = new KeyTable();
  expect([...table.addAll(packKeys(keys))]).toEqual(keys.map((key) => numbers.get(key)));
  table.dropIndex();
  expect(distinct.map((_, row) => table.at(row))).toEqual(distinct);
  expect([table.add(distinct[5]), table.indexOf('new'), table.add('new')]).toEqual([5, -1, distinct.length]);
  expect([...(await table.rowsOf(tableOf(['none', distinct[7]]), silentContext()))]).toEqual([-1, 7]);
  expect(() => table.at(table.count)).toThrow('no row');
});

test('of a key that was pushed twice the last row counts, unless the other is the likely one', () => {
  const table = tableOf(['a', 'b', 'a']);
  expect(table.indexOf('a')).toBe(2);
  expect([...table.findAll(packKeys(['a', 'c', 'b']), 0)]).toEqual([0, -1, 1]);
  table.pushAll(packKeys(['b']));
  expect(table.indexOf('b')).toBe(3);
});

test('rows come out in the byte order of their keys', async () => {
  const random = new Random(2);
  const leads = ['', 'id-', 'gcc_train_00000', 'é', '😀', '\uffff', 'x'.repeat(600)];
  const keys = Array.from(
    { length: 9000 },
    (_, row) => leads[row % 7] + random.below(10 ** (1 + (row % 11))) + '\0'.repeat(random.below(2)),
  );
  const rows = Uint32Array.from(keys.keys()).filter((row) => row % 5 > 0);
  const order = await tableOf(keys).order(silentContext(), rows);
  const sorted = Array.from(rows, (row) => Buffer.from(keys[row])).sort(Buffer.compare);
  expect(Array.from(order, (row) => keys[row])).toEqual(sorted.map(String));
});
