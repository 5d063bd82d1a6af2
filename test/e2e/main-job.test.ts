import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { startPrefixProxy, startTunnel } from '../support/server.ts';
import { startSshd } from '../support/sshd.ts';
import { openBrowser } from './browser.ts';
import { expectHits, hitsIn } from './hits.ts';
import { openWindow } from './window.ts';

/** Each opens the page, and says where outputs go, how a folder is chosen, and which tunnel can be cut. */
const SHELLS = {
  async 'the window'(context, folder) {
    const window = await openWindow(context, folder);
    const openFolder = (path) => window.answerDialog(path).then(() => window.button('Open folder…').click());
    return { ...window, out: join(folder, 'out'), openFolder };
  },

  async 'a browser'(context, folder) {
    let tunnel;
    const browser = await openBrowser(context, folder, [], async ({ port, token }) => {
      tunnel = await startTunnel(port, onTestFinished);
      return `http://localhost:${tunnel.port}/?token=${token}`;
    });
    expect(browser.page.url()).not.toContain(browser.server.token);
    return { ...onServer(browser, folder), tunnel, download: () => downloadIn(browser) };
  },

  async 'a browser, under a path prefix'(context, folder) {
    let proxy;
    const browser = await openBrowser(context, folder, [], async ({ port, token }, page) => {
      proxy = await startPrefixProxy(port, '/user/me/proxy/7450/', onTestFinished);
      await page.goto(`http://localhost:${proxy.port}/user/me/proxy/7450/`);
      await page.getByLabel('paste the token').fill(token);
      await page.keyboard.press('Enter');
    });
    onTestFinished(() => {
      expect(proxy.strays).toEqual([]);
      expect(proxy.log.join()).not.toContain(browser.server.token);
    });
    return { ...onServer(browser, folder), download: () => downloadIn(browser) };
  },

  async 'the window, over SSH'(context, folder) {
    const { env, tunnel } = await startSshd(context, folder);
    const laptop = tempFolder();
    const window = await openWindow(context, laptop, [], env, { host: 'lab' });
    await window.untilReady();
    await expect.poll(() => window.page.title()).toBe('Boxwood on lab');
    const download = async () => {
      const copy = join(laptop, 'copy.tar');
      await window.answerSave(copy);
      await window.more('Download');
      await window.page.getByText(`Saved ${copy}`).waitFor();
      return copy;
    };
    return { ...onServer(window, folder), tunnel, download };
  },
};

function onServer(shell, home) {
  const { page, button } = shell;
  const openFolder = async (path) => {
    await button('Open…').first().click();
    await page.getByRole('combobox', { name: 'Path' }).fill(path);
    await button(`Choose “${basename(path)}”`).click();
  };
  // The views are those of the window.
  return { ...shell, out: join(home, 'Boxwood'), openFolder, review() {} };
}

async function downloadIn({ page, more }) {
  const [download] = await Promise.all([page.waitForEvent('download'), more('Download')]);
  return download.path();
}

test.for(Object.keys(SHELLS))('real features and questions become a verified package in %s', async (name, context) => {
  const features = realData(context, 'reference-imgdb/npz/coco_train2014');
  const photos = realData(context, 'lxmert-tsv-coco10/images');
  const [questions, answers] = ['questions', 'annotations'].map((name) =>
    realData(context, `vqa-v2/matched_${name}.json`),
  );
  const folder = tempFolder();
  const shell = await SHELLS[name](context, folder);
  const { page, button, field, heading, region, options, submit, review, out, tunnel } = shell;

  await shell.openFolder(features);
  await button('Options…').click();
  await field('Photos').fill(photos);
  await expect.poll(() => field('Output folder').inputValue()).toBe(join(out, 'img_db/coco_train2014'));
  await review('images-form');
  await submit();
  if (tunnel) {
    await expect.poll(() => existsSync(join(out, 'img_db')), { interval: 1 }).toBe(true);
    tunnel.cut();
    await page.getByText(/^Reconnecting to /).waitFor();
    await expect.poll(() => existsSync(join(out, 'img_db/coco_train2014'))).toBe(true);
    tunnel.mend();
  }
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
  const index = join(out, 'indexes/coco_train2014');
  const [[, ...expected]] = (await runOperation('index search', { index, id, k: 11 })).results;
  await expectHits(
    page,
    expected.map((hit) => hit.id),
  );
  expect(await hitsIn(page).first().innerText()).toContain(expected[0].score.toFixed(3));
  await review('index');

  await button('Export package').click();
  await field('Output file').fill(join(out, 'coco.tar'));
  await submit();
  await heading('coco.tar').waitFor();
  await button('Verify').click();
  await region('Outcome').getByText('is intact').waitFor();
  await button('Jobs').click();
  await review('package');
  const path = join(out, 'coco.tar');
  if (shell.download) expect(readFileSync(await shell.download()).equals(readFileSync(path))).toBe(true);
  const { datasets } = await runOperation('inspect', { path });
  expect(datasets.map(({ kind }) => kind).sort()).toEqual(['image-db', 'index', 'plan', 'text-db']);
});
