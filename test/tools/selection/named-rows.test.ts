import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { withDatabases } from '../../../core/tools/selection/collection.ts';
import { KeyLookup } from '../../../core/tools/selection/named-rows.ts';
import { tempFolder } from '../../support/files.ts';
import { writeJson, writeVocabulary } from '../../support/texts.ts';

test('a photo’s name stands for its own texts, and for no others', async () => {
  const folder = tempFolder();
  const names = ['shoe/front.jpg', 'hat/front.jpg', 'Cat_2.jpg', 'cat_2.jpg', 'dog_1.jpg'];
  const file = writeJson(
    join(folder, 'a.json'),
    names.map((image, row) => ({ id: `t${row}`, image, caption: 'a' })),
  );
  const tokenizer = writeVocabulary(join(folder, 'vocab.txt'));
  const { path } = await runOperation('text build', { files: [file], tokenizer, out: join(folder, 'db') });
  await withDatabases({}, async (open) => {
    const finder = new KeyLookup(open(path));
    await finder.prepare([...names, 'dog_2.jpg', 'sock/front.jpg', '1'], silentContext());
    expect(names.map((name) => finder.rowsOf(name))).toEqual([[0], [1], [2], [3], [4]]);
    expect(['dog_2.jpg', 'sock/front.jpg', '1'].flatMap((name) => finder.rowsOf(name))).toEqual([]);
  });
});
