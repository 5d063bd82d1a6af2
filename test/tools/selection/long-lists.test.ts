import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { KeyTable } from '../../../core/formats/text/key-table.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { readIdList, readLongIdList } from '../../../core/tools/selection/id-list.ts';
import { editEntry, writePairsDb } from '../../support/damage.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';

const many = Array.from({ length: 40_000 }, (_, row) =>
  row % 3 ? `a long id, é ${'"]'.repeat(row % 20)}${row}` : row,
);

test.each([
  ['lines', `\ufeff"a"\r\n\r\n${many.join('\n')}`],
  ['a JSON list', JSON.stringify(many, null, 1)],
  ['a JSON list that is cut short', JSON.stringify(many, null, 1).slice(0, -1)],
  ['a JSON list with a stray comma', JSON.stringify(many, null, 1).replace(/\n]$/, ',]')],
  ['a JSON list with a null', JSON.stringify([...many, null])],
])('reading %s in pieces gives the ids, or the error, of reading it whole', async (_, text) => {
  const path = join(tempFolder(), 'ids');
  writeFileSync(path, text);
  const failure = ({ message }) => message;
  const whole = await readIdList(path).then(({ ids, lines }) => JSON.stringify([ids, lines]), failure);
  const pieces = await readLongIdList(path, new KeyTable(), silentContext(), 0).then(
    ({ ids, lines }) =>
      JSON.stringify([Array.from({ length: ids.count }, (_, row) => ids.at(row)), lines && [...lines]]),
    failure,
  );
  expect(pieces.slice(-200)).toBe(whole.slice(-200));
  expect(pieces === whole).toBe(true);
});

test('damage in a DB is an error that names its place, unless its text is left out', async () => {
  const source = await writePairsDb(tempFolder(), ['a.npz', 'b.npz', 'c.npz']);
  const subset = (options) => runOperation('subset', { source, out: join(tempFolder(), 'out'), ...options });
  const [lengths, images] = ['id2len.json', 'txt2img.json'].map((name) => join(source, name));
  writeFileSync(images, '{"dev-0": "a.npz", "dev-1": ["b.npz",], "dev-2": "c.npz"}');
  expect(await failureOf(subset())).toMatchObject({ code: 'bad-json', place: { path: images, key: 'dev-1' } });
  const excludeId = ['dev-1'];
  expect((await subset({ excludeId })).count).toBe(2);
  await editEntry(source, 'dev-2', () => undefined);
  expect(await failureOf(subset({ excludeId }))).toMatchObject({ code: 'unknown-key', place: { key: 'dev-2' } });
  for (const [text, code, place] of [
    ['{"dev-0": 2, "dev-0": 2}', 'corrupt', { path: source }],
    ['{"dev-0": 2.5}', 'bad-value', { path: lengths, key: 'dev-0' }],
    ['{"dev-0": 2,\n"dev', 'bad-json', { path: lengths, line: 2 }],
  ]) {
    writeFileSync(lengths, text);
    expect(await failureOf(subset())).toMatchObject({ code, place });
  }
});
