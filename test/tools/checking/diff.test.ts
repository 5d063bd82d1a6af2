import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { execute, runOperation } from '../../../core/operations/run.ts';
import { editEntry, editImage, editJson, editText } from '../../support/damage.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays, makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { makeTextDb } from '../../support/texts.ts';

test('a plain and a compressed variant are equal, on any number of threads', async () => {
  const [a, b] = [
    await makeImageDb(tempFolder(), { count: 70 }),
    await makeImageDb(tempFolder(), { count: 70 }, { compress: true }),
  ];
  const outcome = await execute('diff', { a: a.root, b: b.root, threads: 2 }, silentContext());
  expect(outcome).toMatchObject({ failed: false, result: { added: 0, removed: 0, changed: 0, unchanged: 70 } });
});

test('added, removed and changed images are counted and named', async () => {
  const [a, b] = [await makeImageDb(tempFolder()), await makeImageDb(tempFolder(), { count: 6 })];
  await editEntry(b.path, b.keys[0], () => undefined);
  await editImage(b.path, b.keys[3], { conf: featureArrays({ rows: 12 }).conf });
  expect(await execute('diff', { a: a.root, b: b.root }, silentContext())).toMatchObject({
    failed: true,
    result: {
      keys: { added: [b.keys[5]], removed: [b.keys[0]], changed: [b.keys[3]] },
      changes: [{ fields: [{ name: 'conf', detail: 'float16 [12, 1] → float32 [12, 1]' }] }],
    },
  });
});

test('texts are compared by their fields, and side files give notes', async () => {
  const [a, b] = [(await makeTextDb(tempFolder())).path, (await makeTextDb(tempFolder())).path];
  await editText(b, '2', { image_id: 9 });
  editJson(join(b, 'id2len.json'), (lengths) => lengths.set('5', 1));
  expect(await runOperation('diff', { a, b })).toMatchObject({
    changed: 1,
    changes: [{ key: '2', fields: [{ name: 'image_id', detail: '1 → 9' }] }],
    notes: ['id2len.json differs on the length of 1 text'],
  });
  const images = await makeImageDb(tempFolder());
  expect((await failureOf(runOperation('diff', { a, b: images.root }))).message).toMatch(
    /an image DB, but .* a text DB/,
  );
});
