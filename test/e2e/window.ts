// Drives the real window.
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { hasDisplay } from '../../core/setup/display.js';
import { findProgram } from '../../core/setup/places.js';
import { windowCommand } from '../../core/workbench/launch.ts';
import { someDisplay } from '../../core/workbench/virtual-display.ts';
import { need } from '../support/prerequisites.ts';
import { drivePage } from './page.ts';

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
export async function openWindow(context, folder, paths = [], environment = {}, remote = undefined) {
  needWindow(context);
  const settings = { dataFolder: join(folder, 'data'), outputFolder: join(folder, 'out'), paths, remote };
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
  const helpers = drivePage(page, () => app.close());
  if (!remote) await helpers.untilReady();

  return {
    ...helpers,
    app,

    /** Playwright cannot reach native dialogs, so the next one is answered for it. */
    answerDialog: (...filePaths) =>
      app.evaluate(
        ({ dialog }, chosen) => void (dialog.showOpenDialog = async () => ({ filePaths: chosen })),
        filePaths,
      ),

    answerSave: (filePath) =>
      app.evaluate(({ dialog }, chosen) => void (dialog.showSaveDialog = async () => ({ filePath: chosen })), filePath),
  };
}
