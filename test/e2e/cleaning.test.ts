import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { writeUntidy } from '../support/untidy.ts';
import { drop, openWindow } from './window.ts';

const SOON = { timeout: 20_000 };

/** By name, as the system's `tar` reads them. */
function membersOf(tar) {
  const folder = join(tempFolder(), 'members');
  mkdirSync(folder);
  execFileSync('tar', ['-xf', tar, '-C', folder]);
  return new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

const photosOf = (members) => [...members.keys()].filter((name) => name.endsWith('.jpg')).sort();

/** From the drop to the shards, with nothing typed. The page itself counts the clicks. */
async function dropCleanAndExport({ page, button, region, review }, source, name) {
  await page.evaluate(() => {
    window.inputs = [];
    for (const type of ['click', 'keydown']) addEventListener(type, () => window.inputs.push(type), true);
  });
  await drop(page, source);
  await button('Clean').click();
  await button('Scan').waitFor();
  await review(`${name}-unscanned`);
  await button('Scan').click();
  await page.getByRole('checkbox', { name: 'Remove: Duplicates', checked: true }).waitFor();
  await region('Account').getByText('samples left').waitFor();
  await review(`${name}-scanned`);
  await button('Go to export').click();
  await page.getByRole('button', { name: /^Export \d+ samples$/ }).click();
  await region('Exported').waitFor();
  await review(`${name}-exported`);
  const inputs = await page.evaluate(() => window.inputs);
  expect(new Set(inputs)).toEqual(new Set(['click']));
  expect(inputs.length).toBeLessThanOrEqual(10);
}

test('dropped shards become cleaned shards in at most ten clicks', async (context) => {
  const [source, folder] = [realData(context, 'webdataset-shards/cc12m'), tempFolder()];
  await dropCleanAndExport(await openWindow(context, folder), source, 'cc12m');

  const before = membersOf(join(source, 'cc12m-train-0000.tar'));
  const after = membersOf(join(folder, 'out/exports/cc12m/train-000000.tar'));
  expect(photosOf(after)).toEqual(photosOf(before));
  for (const [name, bytes] of before) if (!name.endsWith('.json')) expect(after.get(name).equals(bytes)).toBe(true);
  expect(readFileSync(join(folder, 'out/exports/cc12m/README.md'), 'utf8')).toMatch(
    /duplicate\\?_of IS NULL \| 0 \| 32/,
  );
});

test('an untidy set is cleaned rule by rule, and its export is what the account says', async (context) => {
  const folder = tempFolder();
  const { train, test: heldOut } = await writeUntidy(folder);
  const shown = await openWindow(context, folder);
  const { app, page, button, region, options, review } = shown;
  const account = region('Account');
  const left = (count) => account.getByText(`${count} samples left`).waitFor();
  const open = (rule) => account.getByRole('button', { name: rule }).click();
  const box = (name) => page.getByRole('checkbox', { name, exact: true });
  const undo = () => page.keyboard.press('ControlOrMeta+Z');
  const captions = async (list) => (await options(list).allInnerTexts()).map((text) => /called (\w+)/.exec(text)?.[1]);
  const exported = (name) => photosOf(membersOf(join(folder, 'out/exports', name, 'train-000000.tar')));

  await drop(page, heldOut);
  await options('Samples').first().waitFor();
  await dropCleanAndExport(shown, train, 'untidy');
  expect(exported('untidy')).toEqual(['a', 'b', 'c', 'd', 'e', 'leaked', 'tiny', 'unscored'].map((id) => `${id}.jpg`));

  await box('Remove: Duplicates').uncheck();
  await page.getByText('These would be exported too: duplicates').waitFor();
  await button('Use recommended rules').click();
  await left(8);

  await open('Problems');
  await page.getByRole('button', { name: 'Photo is cut short 1' }).click();
  await expect.poll(() => captions('Samples with a problem'), SOON).toEqual(['cut']);
  await box('Remove: Text is blank or missing').uncheck();
  await left(9);
  await undo();
  await left(8);

  await open('Duplicates');
  const member = (id) => page.getByRole('listitem', { name: id, exact: true });
  const group = (id) => page.getByRole('listitem').filter({ has: member(id) });
  await group('a').getByText('Kept: same size, most bytes').waitFor();
  await member('a_coarse').getByRole('button', { name: 'Keep instead' }).click();
  await member('a_coarse').getByText('✓ Kept').waitFor();
  await group('b').getByRole('button', { name: 'Not duplicates' }).click();
  await left(9);
  await review('clean-duplicates');
  await undo();
  await left(8);
  await member('a_half').getByRole('button').first().press('Enter');
  await page.getByRole('dialog', { name: 'Large view' }).getByText('called a_half').first().waitFor();
  await page.keyboard.press('Escape');

  await open('Leaks');
  await button('Choose a test set').click();
  await page.getByRole('menuitem', { name: 'held_out' }).click();
  await left(7);
  await page.getByRole('list', { name: 'Leaks' }).locator('img').nth(3).waitFor();
  await page.getByText('Other rules remove 1 of them already').waitFor();
  await review('clean-leaks');

  await open('Small photos');
  await box('Remove: Small photos').check();
  await left(6);
  await expect.poll(() => captions('Small photos'), SOON).toEqual(['tiny']);
  await review('clean-small');

  await open('Low scores');
  await page.getByLabel('Cut, typed').fill('0.2');
  await page.keyboard.press('Enter');
  await left(4);
  await expect.poll(() => captions('Just removed'), SOON).toEqual(['d', 'b']);
  await expect.poll(() => captions('Just kept'), SOON).toEqual(['c', 'a_coarse', 'e']);
  await options('Just kept').last().click();
  await page.keyboard.press('x');
  await left(3);
  await undo();
  await page.getByText('Undid tagging 1 sample').waitFor();
  await left(4);
  await page.keyboard.press('ControlOrMeta+Shift+Z');
  await left(3);
  await review('clean-score');

  await account.getByRole('button', { name: 'Review' }).click();
  await member('b').getByText('Removed: Low scores').waitFor();
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(900, 560));
  await review('clean-lost-smallest');
  await button('Keep a copy that passes').click();
  await left(4);
  await open('Low scores');
  await options('Just kept').first().waitFor();
  await review('clean-score-smallest');

  await button('Samples').click();
  await expect.poll(() => captions('Samples'), SOON).toEqual(['a_coarse', 'b_same', 'c', 'unscored']);
  const search = page.getByRole('searchbox', { name: 'Search the texts' });
  await search.fill('nothing');
  await button('Clear filters').click();
  await button('Switch off cleaning').waitFor();
  await review('cleaned-samples');
  await search.fill('unscored');
  await expect.poll(() => captions('Samples'), SOON).toEqual(['unscored']);

  await shown.command('Export dataset');
  await account.getByText('does not narrow the export').waitFor();
  await page.getByRole('checkbox', { name: /^Apply to the export/ }).check();
  await button('Export 1 sample').waitFor();
  await undo();
  await page.getByText(/^Options:/).click();
  await page.getByRole('radio', { name: 'At random' }).check();
  await shown.field('Shares').fill('0.8 0.8');
  await page.getByText('must add up to').waitFor();
  await review('export-smallest');
  await page.getByRole('radio', { name: 'One split' }).check();
  await button('Export 4 samples').click();
  await region('Exported').getByText('4 of 15 samples').waitFor();
  expect(exported('untidy-2')).toEqual(['a_coarse.jpg', 'b_same.jpg', 'c.jpg', 'unscored.jpg']);
  const card = readFileSync(join(folder, 'out/exports/untidy-2/README.md'), 'utf8').split('## Selection')[1];
  const onCard = Array.from(card.matchAll(/\| (\d+) \| \d+ \|$/gm), ([, removed]) => `−${removed}`);
  expect(onCard).toEqual(['−3', '−4', '−1', '−1', '−1', '−1']);
  expect((await account.innerText()).match(/−\d+/g)).toEqual(onCard);
  await region('Earlier exports').getByText('8 of 15 samples').waitFor();

  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(1280, 720));
  await expect.poll(() => shown.field('Folder').inputValue(), SOON).toMatch(/untidy-3$/);
  await shown.field('Shard size').fill('2');
  await page.getByRole('radio', { name: 'Imagefolder' }).check();
  await shown.field('Folder').fill(join(folder, 'out/exports/untidy'));
  await review('export-options');
  await button('Export 4 samples').click();
  await button('Replace').click();
  await region('Exported').getByText('as Imagefolder').waitFor();
  expect(readdirSync(join(folder, 'out/exports/untidy/train'))).toHaveLength(5);

  await button('Make a package…').click();
  expect(await shown.field('Filter').inputValue()).toMatch(/^problem IS NULL AND duplicate_of IS NULL.*IS NULL\)$/);
  const dataset = join(folder, 'out/datasets/untidy');
  expect((await runOperation('inspect', { path: dataset })).tags).toEqual({ 'left out': 1 });
});
