// Electron's main process: one window over one workbench. core/workbench/launch.ts says how it is started.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, BrowserWindow, nativeTheme } from 'electron';
import { toBoxwoodError } from '../core/base/errors.ts';
import { launchSettings, type LaunchSettings } from '../core/workbench/launch.ts';
import { Workbench } from '../core/workbench/workbench.ts';
import { sendEvent } from './events.ts';
import { answerCalls } from './ipc.ts';
import { setMenu } from './menu.ts';
import { PAGE_URL, registerScheme, servePage } from './protocol.ts';
import { askBeforeQuitting } from './quit-guard.ts';
import { keepPlace, restoreTheme } from './window-place.ts';

// The app can be started without the command line, as macOS does.
const settings = process.env.BOXWOOD_LAUNCH
  ? (JSON.parse(process.env.BOXWOOD_LAUNCH) as LaunchSettings)
  : launchSettings({});

app.setPath('userData', join(settings.dataFolder, 'window'));
// On a few cores the page has three background threads. If all compile and wait for a collection, while the page waits
// for one of them to find a font, it freezes for good. This leaves one free.
app.commandLine.appendSwitch(
  'js-flags',
  '--concurrent-maglev-max-threads=1 --concurrent-turbofan-max-threads=1 --no-concurrent-sparkplug',
);
registerScheme();
// One window for each catalog: a second launch hands its paths to the first.
if (app.requestSingleInstanceLock({ paths: settings.paths })) app.whenReady().then(start).catch(fail);
else app.quit();

async function start(): Promise<void> {
  const workbench = new Workbench({ ...settings, emit: (name, payload) => sendEvent(window, name, payload as never) });
  restoreTheme(workbench.catalog);
  const window = createWindow();
  keepPlace(window, workbench.catalog);
  const onSettled = (failure?: string): void => {
    if (settings.screenshot) saveScreenshot(window, settings.screenshot, failure).catch(fail);
  };
  if (!settings.screenshot) askBeforeQuitting(window, workbench.jobs);
  servePage(workbench);
  answerCalls({ workbench, window, startPaths: settings.paths, onSettled });
  app.on('second-instance', (_event, _args, _folder, data) => {
    if (window.isMinimized()) window.restore();
    window.focus();
    sendEvent(window, 'open', (data as Pick<LaunchSettings, 'paths'>).paths);
  });
  app.on('window-all-closed', () => app.quit());
  app.on('will-quit', () => workbench.close());
  await window.loadURL(PAGE_URL);
}

function createWindow(): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Boxwood',
    icon: join(app.getAppPath(), 'icon.png'),
    minWidth: 900,
    minHeight: 560,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#15171a' : '#ffffff',
    webPreferences: {
      preload: join(app.getAppPath(), 'preload.cjs'),
      contextIsolation: true,
      sandbox: true,
      spellcheck: false,
    },
  });
  // The menu bar takes its height from the content, so it is set before the window is sized.
  setMenu([], window);
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  window.webContents.on('will-navigate', (event) => event.preventDefault());
  // Jobs live in this process, so a page that crashed loses nothing by loading again.
  window.webContents.once('render-process-gone', () => window.isDestroyed() || window.reload());
  return window;
}

async function saveScreenshot(window: BrowserWindow, path: string, failure?: string): Promise<void> {
  if (failure) throw new Error(failure);
  writeFileSync(path, (await window.webContents.capturePage()).toPNG());
  app.quit();
}

function fail(error: unknown): void {
  console.error(toBoxwoodError(error).message);
  app.exit(1);
}
