// Vectors that have been through a spreadsheet, and exports over earlier ones.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { readAll } from '../../support/read-vectors.ts';
import { matrixOf, writeNpy } from '../../support/vectors.ts';

function saved(...rows) {
  const path = join(tempFolder(), 'v.csv');
  writeFileSync(path, ['id,a,b', ...rows].join('\n'));
  return path;
}

test('a typographic minus is a minus', async () => {
  expect((await readAll(saved('x,−1.5,−2', 'y,−3,−4.5'))).rows).toEqual([
    [-1.5, -2],
    [-3, -4.5],
  ]);
});

test.each(['1,200.25', '(1.5)', '1.5-'])('the formatted number %s is refused by name', async (cell) => {
  const error = await failureOf(readAll(saved(`x,"${cell}",2.5`, `y,"${cell}",3.5`)));
  expect(error.message).toContain(`line 2: column 2 is "${cell}", not a number`);
});

test('a last row called Total brings a warning', async () => {
  expect((await readAll(saved('x,1.5,2', 'Total,1.5,2'))).warnings).toEqual([expect.stringContaining('"Total"')]);
  expect((await readAll(saved('Total,1.5,2', 'x,1.5,2'))).warnings).toEqual([]);
});

test('vectors without ids do not keep those of the export that they replace', async () => {
  const folder = tempFolder();
  const out = join(folder, 'out.npy');
  await runOperation('vectors export', { store: saved('x,1.5,2', 'y,3,4.5'), out });
  const store = writeNpy(
    join(folder, 'v.npy'),
    matrixOf([
      [1, 2],
      [3, 4],
    ]),
  );
  await runOperation('vectors export', { store, out, force: true });
  expect(JSON.parse(readFileSync(`${out}.ids.json`, 'utf8'))).toEqual([0, 1]);
});
