import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { extractionWorkspace } from '../support/extraction.ts';
import { tempFolder } from '../support/files.ts';
import { openWindow } from './window.ts';

const SOON = { timeout: 30_000 };

async function dropOn(target, ...files) {
  const session = await target.page().context().newCDPSession(target.page());
  const { x, y, height } = await target.boundingBox();
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: x + 20, y: y + height / 2, data });
  }
}

async function openForms(context, folder, paths) {
  const window = await openWindow(context, folder, paths);
  const { page, field, app } = window;
  return {
    ...window,
    says: (words) => expect.poll(() => page.locator('[data-sentence]').innerText(), SOON).toMatch(words),
    holds: (name, value) => expect.poll(() => field(name).inputValue(), SOON).toBe(value),
    /** What stands under a field. */
    under: (name, words) =>
      expect
        .poll(() => field(name).evaluate((input) => input.ariaDescribedByElements[0].innerText), SOON)
        .toMatch(words),
    way: (name) => page.getByRole('radio', { name, exact: true }),
    resize: (...size) =>
      app.evaluate(({ BrowserWindow }, [w, h]) => BrowserWindow.getAllWindows()[0].setContentSize(w, h), size),
  };
}

test('forms keep what was tuned, check what is typed, take drops, and pack what belongs together', async (context) => {
  const folder = tempFolder();
  const sample = join(folder, 'sample');
  await runOperation('sample', { out: sample, count: 40, threads: 1 });
  const window = await openForms(context, folder, [join(sample, 'features')]);
  const { page, field, button, heading, region, options, command, submit, review } = window;
  const { says, holds, under, way, resize } = window;
  const out = (name) => join(folder, 'out', name);

  await field('Confidence, typed').fill('0.45');
  await field('Confidence, typed').blur();
  await command('Build image DB');
  await holds('Confidence threshold', '0.45');
  await says(/image DB of the 40 images of features, keeping boxes with confidence above 0.45/);
  await region('Preview').getByText('Mean boxes').waitFor();
  await review('form-images');

  await field('Minimum boxes').fill('200');
  await field('Confidence threshold').fill('half');
  await field('Photos').fill(join(folder, 'nowhere'));
  await under('Confidence threshold', /Confidence threshold must be a number/);
  await under('Minimum boxes', /must not be above “Maximum boxes”/);
  await under('Photos', /No such file or folder/);
  await submit();
  await expect.poll(() => field('Confidence threshold').evaluate((input) => input.matches(':focus')), SOON).toBe(true);
  expect(await region('Outcome').count()).toBe(0);
  await review('form-problems');
  await way('Fixed count').check();
  await holds('Fixed box count', '36');
  await way('Threshold').check();
  await field('Minimum boxes').fill('10');
  await dropOn(field('Photos'), join(sample, 'photos'));
  await holds('Photos', join(sample, 'photos'));
  await field('Confidence threshold').fill('0,5');
  await field('Confidence threshold').press('Enter');
  await options('Images').first().waitFor();
  expect(existsSync(out('img_db/features/feat_th0.5_max100_min10'))).toBe(true);

  await command('Build text DB');
  await submit();
  await under('Annotations', /Choose one/);
  await dropOn(heading('Build text DB'), join(sample, 'captions.json'), join(sample, 'vocab.txt'));
  await holds('Annotations', join(sample, 'captions.json'));
  await holds('Tokenizer', join(sample, 'vocab.txt'));
  await holds('Output folder', out('txt_db/captions.db'));
  await says(/texts of captions.json, and matches each to its image in features/);
  await region('First rows').waitFor();
  await review('form-text');
  await submit();

  await options('Texts').first().click();
  await options('Texts')
    .nth(2)
    .click({ modifiers: ['Shift'] });
  await page.keyboard.press('X');
  await page.getByText(/will leave out 3/).waitFor();
  await command('Save as subset');
  await says(/^Copies 3 selected texts of captions.db into a new text DB/);
  expect(await page.getByRole('main').innerText()).not.toMatch(/selections\//);
  await review('form-subset');
  await way('A number at random').check();
  await field('How many').fill('2');
  await page.keyboard.press('ControlOrMeta+[');
  await options('Texts').first().waitFor();
  await page.keyboard.press('ControlOrMeta+]');
  await holds('How many', '2');
  await page.keyboard.press('ControlOrMeta+[');
  await options('Texts').first().waitFor();

  await command('Plan batches');
  await field('Token budget').fill('16');
  await under('Token budget', /more than the budget/);
  await field('Token budget').fill('1,024');
  await field('Epochs').fill('2');
  await says(/texts of captions.db into batches of at most 1,024 tokens, for 2 epochs/);
  await field('Write the Python loader beside it').check();
  await review('form-batches');
  await submit();
  await field('Token budget, typed').waitFor();
  await expect.poll(() => existsSync(out('boxwood_loader.py')), SOON).toBe(true);

  await button('Build index').click();
  await way('Region').check();
  await says(/exact index of the [\d,]+ regions of features, searched by cosine similarity/);
  await review('form-index');
  await submit();
  await field('Id').waitFor();

  await command('Check datasets');
  await page.getByText('4 of 4 ticked').waitFor();
  await page.keyboard.press('ControlOrMeta+[');
  await field('Id').waitFor();
  await command('Export package');
  await says(/Packs 1 image DB, 1 text DB, 1 batch plan and 1 index into one file, without 3 texts/);
  await page.getByText('The batches of plan.json are planned again').waitFor();
  await review('form-export');
  await resize(900, 600);
  const control = await field('Leave out 3 marked records').boundingBox();
  expect(control.y + control.height).toBeLessThan(560);
  writeFileSync(out('old.tar'), 'old');
  await field('Output file').fill(out('old.tar'));
  await under('Output file', /exists already/);
  await review('form-export-small');
  await submit();
  await button('Keep it').click();
  expect(readFileSync(out('old.tar'), 'utf8')).toBe('old');
  await submit();
  await button('Replace').click();
  await heading('old.tar').waitFor();
  const { datasets } = await runOperation('inspect', { path: out('old.tar') });
  expect(datasets.map(({ kind }) => kind).sort()).toEqual(['image-db', 'index', 'plan', 'text-db']);
});

test("a dataset's filter and its left-out samples reach its forms, and leave the DBs and the plan of its package", async (context) => {
  const { folder, at, run, model } = await extractionWorkspace();
  await run('sample', { out: at('sample'), count: 12, threads: 1 });
  const dataset = at('shapes');
  await run('dataset create', { sources: [at('sample/captions.json')], photos: at('sample/photos'), out: dataset });
  const { path: images } = await run('images extract', { source: dataset, model, out: at('db'), threads: 1 });
  await run('text build', { files: [dataset], images, tokenizer: at('sample/vocab.txt'), out: at('texts.db') });
  await run('buckets', { text: [at('texts.db')], maxTokens: 512, out: at('plan.json') });
  const ids = await run('lookup sample ids', { path: dataset });
  await run('lookup tag samples', { path: dataset, tag: 'left out', tagged: true, ids: ids.slice(0, 2) });
  const window = await openForms(context, folder, [dataset, at('plan.json')]);
  const { page, field, button, heading, options, command, submit, review, says, holds, under, resize } = window;
  const back = () => page.keyboard.press('ControlOrMeta+[').then(() => options('Samples').first().waitFor());

  await options('Samples').first().waitFor();
  await command('Extract regions');
  await says(/Runs detr-resnet-50 on the 12 samples of shapes/);
  await field('Filter').fill('colur = 1');
  await under('Filter', /colur/);
  await field('Filter').fill("has_tag('left out')");
  await says(/the 2 samples of shapes that the filter keeps/);
  await review('form-extract');
  await back();

  await command('Build text DB');
  await holds('Image DB', images);
  await button('Choose Image DB').click();
  await page
    .getByRole('group', { name: 'shapes' })
    .getByRole('menuitem', { name: /Image DB, 12 images/ })
    .waitFor();
  await review('form-text-dataset');
  await page.keyboard.press('Escape');
  await back();

  await command('Convert TFRecords');
  await resize(900, 600);
  await review('form-generated-small');
  await resize(1280, 720);
  await back();

  await command('Export package');
  await says(/without 2 samples, 2 images and 10 texts/);
  await review('form-export-dataset');
  await field('Leave out 2 marked samples').uncheck();
  await says(/into one file\. /);
  await field('Leave out 2 marked samples').check();
  await submit();
  await heading('shapes.tar').waitFor();
  execFileSync('tar', ['-xf', at('out/shapes.tar')], { cwd: at('out') });
  const paths = ['shapes', 'db', 'texts.db', 'plan.json'].map((name) => at(`out/shapes/${name}`));
  const { checked, problems } = await run('check', { paths });
  expect(checked.slice(0, 3).map(({ count }) => count)).toEqual([10, 10, 50]);
  expect(problems.map(({ code }) => code)).toEqual(['unscanned']);
  expect(JSON.parse(readFileSync(paths[3], 'utf8')).batches.flat()).toHaveLength(50);
});
