import { execFileSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { launcher } from '../support/cli.ts';
import { makeImageDb, writeFeatureFolder } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { makeTextDb } from '../support/texts.ts';
import { drop, openWindow } from './window.ts';

/** The native menu's item at these labels. */
function menu(app, labels, action) {
  return app.evaluate(
    ({ Menu }, [path, wanted]) => {
      const item = path.reduce(({ submenu }, name) => submenu.items.find(({ label }) => label === name), {
        submenu: Menu.getApplicationMenu(),
      });
      return wanted === 'click' ? void item.click() : item?.[wanted];
    },
    [labels, action],
  );
}

test('drops, menus and keys work, and the window comes back as it was left', async (context) => {
  const folder = tempFolder();
  const images = await makeImageDb(folder);
  const texts = await makeTextDb(folder, {}, { images: images.path });
  const { app, page, button, field, heading, region, options, review } = await openWindow(context, folder);
  const press = (keys) => page.keyboard.press(keys.replace('Mod', 'ControlOrMeta'));

  expect(await menu(app, ['Go', 'Back'], 'enabled')).toBe(false);
  await drop(page, images.root, join(folder, 'vocab.txt'));
  await options('Images').nth(4).waitFor();
  await page.getByRole('alert').getByText('vocab.txt').waitFor();
  await drop(page, texts.path);
  await options('Texts').nth(9).waitFor();

  const search = field('Search the texts');
  await press('Mod+F');
  await page.keyboard.type('dog?');
  await expect.poll(() => options('Texts').count()).toBe(0);
  expect(await page.getByRole('dialog').count()).toBe(0);
  await press('F6');
  await expect.poll(() => menu(app, ['Edit', 'Undo'], 'enabled')).toBe(true);
  await press('Mod+Z');
  await expect.poll(() => search.inputValue()).not.toBe('dog?');
  await menu(app, ['Edit', 'Redo'], 'click');
  await expect.poll(() => search.inputValue()).toBe('dog?');
  await menu(app, ['File', 'Open recent', images.path], 'click');
  await heading('img_db').waitFor();
  await press('Mod+[');
  expect(await search.inputValue()).toBe('dog?');
  await press('Mod+]');
  await heading('img_db').waitFor();

  await press('Mod+K');
  await page.keyboard.type('3');
  await options('Commands').getByText('3 in text.db').waitFor();
  await options('Commands').getByText(`${images.keys[2]} in img_db`).click();
  await region('Inspector').getByText(images.keys[2]).first().waitFor();

  const panes = [];
  await button('Jobs').focus();
  for (let count = 0; count < 4; count++) {
    await press('F6');
    panes.push(await page.evaluate('document.activeElement.ariaLabel ?? document.activeElement.title'));
  }
  expect(panes).toEqual([images.path, 'Images', 'Boxes', 'Jobs']);
  await press('?');
  expect(await page.getByRole('dialog').innerText()).toMatch(/Next pane\s+F6[^]*Tag\s+T/);
  await review('shortcuts');
  await press('Escape');

  const edge = await page.getByRole('separator', { name: 'Catalog width' }).boundingBox();
  await page.mouse.move(edge.x + 3, 300);
  await page.mouse.down();
  await page.mouse.move(edge.x + 43, 300);
  await page.mouse.up();
  await page.getByRole('separator', { name: 'Inspector width' }).press('ArrowLeft');
  await menu(app, ['View', 'Theme', 'Use the dark theme'], 'click');
  await menu(app, ['Go', 'Start page'], 'click');
  await review('home-recent');
  await region('Recent').getByRole('button', { name: 'text.db' }).click();
  await search.fill('dog');
  await expect.poll(() => options('Texts').count()).toBeGreaterThan(0);
  const size = [1100, 640];
  await app.evaluate(
    ({ BrowserWindow }, [width, height]) => BrowserWindow.getAllWindows()[0].setSize(width, height),
    size,
  );
  await app.close();

  const again = await openWindow(context, folder);
  expect(await again.field('Search the texts').inputValue()).toBe('dog');
  expect(await again.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getSize())).toEqual(size);
  expect((await again.page.getByRole('navigation').boundingBox()).width).toBe(280);
  expect((await again.region('Inspector').boundingBox()).width).toBe(336);
  expect(await again.app.evaluate(({ nativeTheme }) => nativeTheme.shouldUseDarkColors)).toBe(true);
});

test('a copied command runs as it is, and moved datasets are located with their tags', async (context) => {
  const folder = tempFolder();
  const project = join(folder, `it's <b>"a" $(touch x) & \`b\`; *`);
  writeFeatureFolder(join(project, 'npz'));
  const window = await openWindow(context, folder, [join(project, 'npz')]);
  const { app, page, button, field, region, options, submit, review, answerDialog } = window;
  const [out, kept] = [join(project, 'img_db'), join(folder, 'kept')];
  await button('Options…').click();
  await field('Output folder').fill(out);
  await submit();
  await page.getByText('Files and history').click();
  await region('Made by').getByRole('button', { name: 'Copy command' }).click();
  await button('Copied').waitFor();
  const copied = await app.evaluate(({ clipboard }) => clipboard.readText());
  renameSync(out, kept);
  const env = { ...process.env, NODE: process.execPath, LAUNCHER: launcher };
  execFileSync('sh', ['-c', `boxwood() { "$NODE" "$LAUNCHER" "$@"; }\n${copied}`], { cwd: folder, env, stdio: 'pipe' });
  expect(await runOperation('diff', { a: kept, b: out })).toMatchObject({ equal: true, unchanged: 5 });
  expect(existsSync(join(folder, 'x'))).toBe(false);

  await options('Images').first().click();
  await button('Leave out of exports').click();
  await button('Keep in exports').waitFor();
  await button('Clear').click();
  renameSync(project, join(folder, 'moved'));
  await page.evaluate('dispatchEvent(new Event("focus"))');
  const missing = page.getByRole('navigation').getByRole('button', { name: 'Missing' });
  await missing.filter({ hasText: 'img_db' }).click();
  await button('Locate folder…').waitFor();
  await review('moved');
  await answerDialog(join(folder, 'moved/npz'));
  await button('Locate folder…').click();
  await page.getByText('this is not, and does not hold, img_db').waitFor();
  await answerDialog(join(folder, 'moved'));
  await button('Locate folder…').click();
  await region('Tags').getByText('left out').waitFor();
  await expect.poll(() => missing.count()).toBe(0);
  expect(await region('Made from').getByRole('button').getAttribute('title')).toBe(join(folder, 'moved/npz'));

  await menu(app, ['File', 'Remove from catalog'], 'click');
  await page.getByText('Its files are untouched').waitFor();
  expect(await runOperation('diff', { a: kept, b: join(folder, 'moved/img_db') })).toMatchObject({ equal: true });
});
