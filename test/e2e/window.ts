// Drives the real window.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { hasDisplay } from '../../core/setup/display.js';
import { findProgram } from '../../core/setup/places.js';
import { windowCommand } from '../../core/workbench/launch.ts';
import { someDisplay } from '../../core/workbench/virtual-display.ts';
import { CALL_CHANNEL } from '../../electron/channels.ts';
import { need } from '../support/prerequisites.ts';
import { drivePage } from './page.ts';

/** Generous for a busy machine, and within the time that a test's hook may take. */
const QUIT_WITHIN_MS = 120_000;
const LAG_MS = Number(process.env.BOXWOOD_LAG_MS ?? 0);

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

/**
 * From now on calls arrive `ms` late and in order, as on a slow link. The reply to a query takes up to twice that
 * more, so replies overtake each other, as on a busy machine.
 */
function lagCalls(app, ms) {
  return app.evaluate(
    ({ BrowserWindow }, [channel, ms]) => {
      const { ipc } = BrowserWindow.getAllWindows()[0].webContents;
      // Electron has no public way to read a handler back.
      const answer = (ipc.unlagged ??= ipc._invokeHandlers.get(channel));
      const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
      let queries = 0;
      ipc.removeHandler(channel);
      ipc.handle(channel, async (event, name, args) => {
        // The page does not wait for this one, and sends the last as the window closes.
        if (ms === 0 || name === 'settings.save') return answer(event, name, args);
        await pause(ms);
        const reply = await answer(event, name, args);
        if (name === 'query') await pause(2 * ms * ((++queries * 0.618) % 1));
        return reply;
      });
    },
    [CALL_CHANNEL, ms],
  );
}

/** A window that does not quit fails its test, with what it was doing, and is killed. */
async function closeOrKill(app, child, printed) {
  let stuck;
  const timer = setTimeout(() => {
    const processes = spawnSync('ps', ['-o', 'pid,stat,wchan:20,args', '-g', `${child.pid}`], { encoding: 'utf8' });
    stuck = new Error(`The window did not quit, and was killed.\n${printed()}\n${processes.stdout}`);
    // Playwright makes it the leader of a group, and waits for its streams to close.
    for (const stream of child.stdio) stream?.destroy();
    if (processes.status === 0) process.kill(-child.pid, 'SIGKILL');
  }, QUIT_WITHIN_MS);
  await app.close().finally(() => clearTimeout(timer));
  if (stuck) throw stuck;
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
  // Electron would show such an error in a box, which nobody closes.
  await app.evaluate(() => void process.on('uncaughtException', (error) => console.error('Uncaught:', error)));
  const child = app.process();
  let printed = '';
  child.stderr.on('data', (text) => (printed += text));
  const helpers = drivePage(page, async () => {
    await closeOrKill(app, child, () => printed);
    expect(printed).not.toContain('Uncaught:');
  });
  if (LAG_MS > 0) await lagCalls(app, LAG_MS);
  if (!remote) await helpers.untilReady();

  return {
    ...helpers,
    app,

    /** Does `work` while the page waits long for each reply. */
    async lagging(work) {
      await lagCalls(app, 500);
      await work();
      await lagCalls(app, LAG_MS);
    },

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
