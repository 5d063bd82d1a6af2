// `npm run screenshots` does in the window what docs/guide/tutorial.md says, and remakes the manual's pictures.
import { mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron, type ElectronApplication, type Locator, type Page } from 'playwright-core';
import { runOperation } from '../core/operations/run.ts';
import { packageRoot } from '../core/setup/places.js';
import { windowCommand } from '../core/workbench/launch.ts';
import { someDisplay } from '../core/workbench/virtual-display.ts';

const pictures = process.argv[2] ?? join(packageRoot, 'docs/pictures');
/** A fixed name, because the pictures show it. */
const folder = join(tmpdir(), 'boxwood-demo');
const sample = join(folder, 'sample');
const SLOWEST_STEP_MS = 90_000;

async function save(page: Page, name: string, colorScheme: 'light' | 'dark'): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await page.mouse.move(0, 0);
  await page
    .locator('[data-awaiting-photo], [data-counting], [role=listbox][aria-busy=true]')
    .first()
    .waitFor({ state: 'detached' });
  await page.evaluate('Promise.allSettled([...document.images].map((image) => image.decode()))');
  await page.screenshot({ path: join(pictures, `${name}.png`) });
}

async function cleanPhotos(app: ElectronApplication): Promise<void> {
  const page = await app.firstWindow();
  page.setDefaultTimeout(SLOWEST_STEP_MS);
  const click = (name: string): Promise<void> => page.getByRole('button', { name, exact: true }).click();
  await click('Clean');
  await click('Scan');
  await page.getByRole('checkbox', { name: 'Remove: Duplicates', checked: true }).waitFor();
  await page.getByRole('region', { name: 'Account' }).getByRole('button', { name: 'Duplicates' }).click();
  await page.getByText('Not duplicates').first().waitFor();
  await save(page, 'cleaning', 'light');

  await click('Samples');
  await page.getByRole('listbox', { name: 'Samples' }).getByRole('option').nth(8).waitFor();
  await save(page, 'samples', 'light');
}

async function buildPackage(app: ElectronApplication): Promise<void> {
  const page = await app.firstWindow();
  page.setDefaultTimeout(SLOWEST_STEP_MS);
  const main = page.getByRole('main');
  const click = (name: string): Promise<void> => page.getByRole('button', { name, exact: true }).click();
  const field = (name: string): Locator => main.getByLabel(name, { exact: true });
  const region = (name: string): Locator => page.getByRole('region', { name, exact: true });
  const options = (list: string): Locator => page.getByRole('listbox', { name: list }).getByRole('option');
  const more = (name: string): Promise<void> => click('More').then(() => page.getByRole('menuitem', { name }).click());
  const outputSuggested = (): Promise<void> => main.getByText('--out /').waitFor({ state: 'attached' });
  const send = (): Promise<void> => outputSuggested().then(() => main.locator('form button.primary').click());

  // Playwright cannot reach a native dialog.
  await app.evaluate(
    ({ dialog }, path) => void (dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] })),
    join(sample, 'photos'),
  );
  await click('Attach photos…');
  await main.locator('img').nth(5).waitFor();
  await page.getByRole('slider').first().fill('0.25');
  await save(page, 'thresholds', 'light');

  await click('Options…');
  await field('Output folder').fill(join(folder, 'Boxwood/img_db/shapes'));
  await region('Preview').getByText('Mean boxes').waitFor();
  await save(page, 'form', 'light');
  await send();

  await click('Build text DB');
  await field('Annotations').fill(join(sample, 'captions.json'));
  await field('Tokenizer').fill(join(sample, 'vocab.txt'));
  await send();
  await options('Texts').nth(5).click();
  await region('Inspector').locator('img').waitFor();
  await save(page, 'texts', 'light');

  await click('Plan batches');
  await field('Token budget').fill('2048');
  await send();
  await options('Batches of tight').nth(1).click();
  await region('input_ids').waitFor();
  await save(page, 'buckets', 'dark');

  await click('Build index');
  await send();
  await options('Start from').first().dblclick();
  await options('Hits').nth(1).click();
  await save(page, 'hits', 'dark');

  await region('Files').getByTitle('feat_th').click();
  await options('Images').nth(2).click();
  await region('Nearest neighbours').locator('img').nth(2).waitFor();
  await save(page, 'images', 'light');

  await more('Draw a map');
  await send();
  await page.getByRole('list', { name: 'Clusters in sight' }).getByRole('listitem').first().waitFor();
  await page.getByRole('group', { name: 'Legend' }).getByRole('button').first().click();
  await region('Inspector').locator('img').nth(3).waitFor();
  await save(page, 'map', 'dark');

  await region('Files').getByTitle('feat_th').click();
  await more('Export package');
  await field('Output file').fill(join(folder, 'Boxwood/shapes.tar'));
  await send();
  await click('Verify');
  await region('Outcome').getByText('is intact').waitFor();
  await page.getByRole('radio', { name: 'Card' }).check();
  await page.getByRole('article').waitFor();
  await save(page, 'package', 'light');
}

mkdirSync(pictures, { recursive: true });
mkdirSync(folder);
const display = await someDisplay();

/** Each part of the tutorial starts from an empty catalog. */
async function inWindow(source: string, follow: (app: ElectronApplication) => Promise<void>): Promise<void> {
  const { program, args, env } = windowCommand({
    dataFolder: join(folder, `data-${source}`),
    outputFolder: join(folder, 'Boxwood'),
    paths: [join(sample, source)],
  });
  const app = await _electron.launch({
    executablePath: program,
    // Text without coloured fringes scales better, and makes smaller files.
    args: [...args, '--disable-lcd-text'],
    env: { ...env, ...display.env } as Record<string, string>,
  });
  await follow(app).finally(() => app.close());
}

try {
  await runOperation('sample', { out: sample });
  await inWindow('scraped', cleanPhotos);
  await inWindow('features', buildPackage);
} finally {
  display.close();
  rmSync(folder, { recursive: true, force: true });
}
