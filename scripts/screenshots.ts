// `npm run screenshots` remakes the README's pictures from the generated sample.
import { mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron, type Page } from 'playwright-core';
import { runOperation } from '../core/operations/run.ts';
import { packageRoot } from '../core/setup/places.js';
import { windowCommand } from '../core/workbench/launch.ts';
import { someDisplay } from '../core/workbench/virtual-display.ts';

const PICTURES = join(packageRoot, 'docs/pictures');
/** A fixed name, because the pictures show it. */
const folder = join(tmpdir(), 'boxwood-demo');

async function save(page: Page, name: string, colorScheme: 'light' | 'dark'): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await page.mouse.move(0, 0);
  await page.locator('[data-awaiting-photo], [aria-busy=true]').first().waitFor({ state: 'detached' });
  await page.evaluate('Promise.allSettled([...document.images].map((image) => image.decode()))');
  await page.screenshot({ path: join(PICTURES, `${name}.png`) });
}

async function tour(page: Page): Promise<void> {
  const options = (list: string): ReturnType<Page['getByRole']> =>
    page.getByRole('listbox', { name: list }).getByRole('option');
  const open = (name: string): Promise<void> => page.getByRole('navigation').getByText(name, { exact: true }).click();

  await options('Images').nth(2).click();
  await page.getByRole('button', { name: 'See more' }).waitFor();
  await save(page, 'images', 'light');

  await page.getByRole('button', { name: 'See more' }).click();
  await page.getByRole('region', { name: 'Hits of index' }).locator('img').nth(7).waitFor();
  await save(page, 'hits', 'dark');

  await open('plan.json');
  await options('Batches of tight').nth(1).click();
  await page.getByRole('region', { name: 'input_ids' }).waitFor();
  await save(page, 'buckets', 'dark');

  await open('shapes');
  await page.getByRole('radio', { name: 'Thresholds' }).check();
  await page.getByRole('slider').first().fill('0.25');
  await page.getByRole('main').locator('img').nth(3).waitFor();
  await save(page, 'thresholds', 'light');
}

mkdirSync(PICTURES, { recursive: true });
mkdirSync(folder);
const display = await someDisplay();
try {
  const { recipe } = await runOperation('sample', { out: join(folder, 'sample') });
  const built = (await runOperation('run', { recipe })).steps.flatMap(({ path }) => path ?? []);
  const paths = [...built, join(folder, 'sample/features')];
  const { program, args, env } = windowCommand({
    dataFolder: join(folder, 'data'),
    outputFolder: join(folder, 'out'),
    paths,
  });
  const app = await _electron.launch({
    executablePath: program,
    args,
    env: { ...env, ...display.env } as Record<string, string>,
  });
  await tour(await app.firstWindow()).finally(() => app.close());
} finally {
  display.close();
  rmSync(folder, { recursive: true, force: true });
}
