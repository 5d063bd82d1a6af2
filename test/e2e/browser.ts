// Drives the page in Chromium, against a real `boxwood serve`.
import { onTestFinished } from 'vitest';
import { chromiumProgram, launchChromium } from '../support/chromium.ts';
import { need } from '../support/prerequisites.ts';
import { startServer } from '../support/server.ts';
import { drivePage } from './page.ts';

/**
 * The server's home is `folder`, so its outputs go to `folder`/Boxwood. `reach` may put something between the two, and
 * returns the address, unless it opens the page itself. All is closed when the test ends.
 */
export async function openBrowser(context, folder, paths = [], reach = async ({ url }) => url) {
  need(context, chromiumProgram, 'Chromium is not installed');
  const server = await startServer(folder, ['--port', '0', ...paths], onTestFinished);
  const browser = await launchChromium();
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 720 } })).newPage();
  const helpers = drivePage(page, () => browser.close());
  const address = await reach(server, page);
  if (address) await page.goto(address);
  await helpers.untilReady();
  return { ...helpers, server, browser };
}
