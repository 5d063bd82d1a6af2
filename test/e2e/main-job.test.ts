import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { expectHits, hitsIn } from './hits.ts';
import { openWindow } from './window.ts';

test('real features and questions become a verified package, through the forms', async (context) => {
  const features = realData(context, 'reference-imgdb/npz/coco_train2014');
  const photos = realData(context, 'lxmert-tsv-coco10/images');
  const [questions, answers] = ['questions', 'annotations'].map((name) =>
    realData(context, `vqa-v2/matched_${name}.json`),
  );
  const folder = tempFolder();
  const { page, button, field, heading, region, options, submit, answerDialog, review } = await openWindow(
    context,
    folder,
  );

  await answerDialog(features);
  await button('Open folder…').click();
  await button('Options…').click();
  await field('Photos').fill(photos);
  await expect.poll(() => field('Output folder').inputValue()).toBe(join(folder, 'out/img_db/coco_train2014'));
  await review('images-form');
  await submit();
  await options('Images').nth(10).waitFor();
  expect(await options('Images').count()).toBe(11);
  await expect.poll(() => options('Images').locator('img').count()).toBe(10);
  await review('images');

  // A vocabulary of the questions' own words keeps the test offline.
  const words = new Set(readFileSync(questions, 'utf8').match(/[A-Za-z]+|\?/g));
  writeFileSync(join(folder, 'vocab.txt'), ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', '!', ...words].join('\n'));
  await button('Build text DB').click();
  await field('Annotations').fill(questions);
  await button('Add another').click();
  await field('Annotations 2').fill(answers);
  await field('Tokenizer').fill(join(folder, 'vocab.txt'));
  await submit();
  expect(await page.getByRole('alert').innerText()).toContain('matched_questions.json');
  await review('form-error');
  await button('Run again, skipping bad items').click();
  await page.getByText('Skipped 6 bad items').waitFor();
  await options('Texts').first().click();
  await region('Inspector').locator('img').waitFor();
  await page.getByText('Stored record').click();
  await region('Inspector').getByText('input_ids').waitFor();
  await review('texts');

  await button('Plan batches').click();
  await field('Token budget').fill('1024');
  await submit();
  await page.getByRole('img', { name: /^Item length/ }).waitFor();
  await review('plan');

  await button('Build index').click();
  await field('Metric').selectOption('cosine');
  await submit();
  const id = 'coco_train2014_000000131486.npz';
  await field('Id').fill(id);
  await button('Search').click();
  const index = join(folder, 'out/indexes/coco_train2014');
  const [[, ...expected]] = (await runOperation('index search', { index, id, k: 11 })).results;
  await expectHits(
    page,
    expected.map((hit) => hit.id),
  );
  expect(await hitsIn(page).first().innerText()).toContain(expected[0].score.toFixed(3));
  await review('index');

  await button('Export package').click();
  await field('Output file').fill(join(folder, 'out/coco.tar'));
  await submit();
  await heading('coco.tar').waitFor();
  await button('Verify').click();
  await region('Outcome').getByText('is intact').waitFor();
  await button('Jobs').click();
  await review('package');
  const { datasets } = await runOperation('inspect', { path: join(folder, 'out/coco.tar') });
  expect(datasets.map(({ kind }) => kind).sort()).toEqual(['image-db', 'index', 'plan', 'text-db']);
});
