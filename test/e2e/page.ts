// What tests do with the page, in the window or in a browser.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const SHOTS = process.env.BOXWOOD_SCREENSHOTS;

/** `close` runs when the test ends. */
export function drivePage(page, close) {
  const pageErrors = [];
  page.on('pageerror', (error) => pageErrors.push(error.message));
  page.setDefaultTimeout(45_000);
  onTestFinished(async ({ task }) => {
    if (SHOTS && task.result.state === 'fail') {
      await page
        .screenshot({ path: join(SHOTS, `failed-${basename(task.file.name)}.png`), timeout: 5000 })
        .catch(() => {});
    }
    await close();
    expect(pageErrors).toEqual([]);
  });
  const button = (name) => page.getByRole('button', { name, exact: true });
  const region = (name) => page.getByRole('region', { name, exact: true });

  return {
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

    untilReady: () =>
      page
        .getByRole('button', { name: /^New: / })
        .first()
        .waitFor(),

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
