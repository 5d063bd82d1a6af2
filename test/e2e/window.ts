// Drives the real window.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { _electron } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { hasDisplay } from '../../core/setup/display.js';
import { findProgram } from '../../core/setup/places.js';
import { windowCommand } from '../../core/workbench/launch.ts';
import { someDisplay } from '../../core/workbench/virtual-display.ts';
import { need } from '../support/prerequisites.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const SHOTS = process.env.BOXWOOD_SCREENSHOTS;

export function needWindow(context) {
  need(context, hasDisplay() || findProgram('Xvfb'), 'there is no display, and Xvfb is not installed');
}

export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  const send = (type) => session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
  await send('dragEnter');
  // A real drag repeats this event too.
  await expect.poll(() => send('dragOver').then(() => page.getByText('Drop to open').count())).toBe(1);
  await send('drop');
}

/** Opens the window with its catalog and outputs in `folder`. It closes when the test ends. */
export async function openWindow(context, folder, paths = [], environment = {}) {
  needWindow(context);
  const settings = { dataFolder: join(folder, 'data'), outputFolder: join(folder, 'out'), paths };
  const { program, args, env } = windowCommand(settings);
  const display = await someDisplay();
  onTestFinished(display.close);
  const app = await _electron.launch({
    executablePath: program,
    args,
    env: { ...env, ...display.env, ...environment },
  });
  const page = await app.firstWindow();
  // Quitting during a job asks first.
  await app.evaluate(({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 1 })));
  const pageErrors = [];
  page.on('pageerror', (error) => pageErrors.push(error.message));
  page.setDefaultTimeout(45_000);
  onTestFinished(async ({ task }) => {
    if (SHOTS && task.result.state === 'fail') {
      await page
        .screenshot({ path: join(SHOTS, `failed-${basename(task.file.name)}.png`), timeout: 5000 })
        .catch(() => {});
    }
    await app.close();
    expect(pageErrors).toEqual([]);
  });
  const button = (name) => page.getByRole('button', { name, exact: true });
  const region = (name) => page.getByRole('region', { name, exact: true });
  await page
    .getByRole('button', { name: /^New: / })
    .first()
    .waitFor();

  return {
    app,
    page,
    button,
    region,
    field: (name) => page.getByRole('main').getByLabel(name, { exact: true }),
    heading: (name) => page.getByRole('heading', { level: 1, name, exact: true }),
    options: (list) => page.getByRole('listbox', { name: list }).getByRole('option'),
    /** An item's line in the catalog. */
    row: (path) => page.getByRole('navigation', { name: 'Catalog' }).getByTitle(path, { exact: true }),
    more: (label) =>
      button('More')
        .click()
        .then(() => page.getByRole('menuitem', { name: label }).click()),
    submit: () => page.locator('form button.primary').click(),

    /** Playwright cannot reach native dialogs, so the next one is answered for it. */
    answerDialog: (...filePaths) =>
      app.evaluate(
        ({ dialog }, chosen) => void (dialog.showOpenDialog = async () => ({ filePaths: chosen })),
        filePaths,
      ),

    answerSave: (filePath) =>
      app.evaluate(({ dialog }, chosen) => void (dialog.showSaveDialog = async () => ({ filePath: chosen })), filePath),

    /** Runs the palette's first match. */
    async command(words) {
      await page.keyboard.press('ControlOrMeta+K');
      await page.getByRole('combobox', { name: 'Command' }).fill(words);
      await page.keyboard.press('Enter');
    },

    /** Checks the screen with axe in both themes. With BOXWOOD_SCREENSHOTS set to a folder, also saves it there. */
    async review(name) {
      await page.waitForFunction(() => !document.querySelector('[data-awaiting-photo]'));
      await page.waitForFunction(() => [...document.images].every(({ complete }) => complete));
      await page.evaluate(AXE);
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme });
        if (SHOTS) await page.screenshot({ path: join(SHOTS, `${name}-${colorScheme}.png`) });
        const { violations } = await page.evaluate('axe.run({ preload: false, resultTypes: ["violations"] })');
        const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        expect.soft(serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].html}`)).toEqual([]);
      }
    },
  };
}
