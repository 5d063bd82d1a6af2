// Electron's main process. core/workbench/launch.ts says how it is started.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, type BrowserWindow } from 'electron';
import { toBoxwoodError } from '../core/base/errors.ts';
import { launchSettings, type LaunchSettings } from '../core/workbench/launch.ts';
import { registerScheme, servePage } from './protocol.ts';
import { Windows } from './windows.ts';

type Wish = Pick<LaunchSettings, 'paths' | 'remote'>;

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
// One process for each catalog: a second launch hands its paths to the first.
const wish: Wish = { paths: settings.paths, remote: settings.remote };
if (app.requestSingleInstanceLock(wish)) app.whenReady().then(start).catch(fail);
else app.quit();

async function start(): Promise<void> {
  servePage();
  const windows = new Windows(settings, (window, failure) => {
    if (settings.screenshot) saveScreenshot(window, settings.screenshot, failure).catch(fail);
  });
  const show = ({ paths, remote }: Wish): Promise<void> =>
    remote ? windows.connect({ ...remote, paths }) : windows.open(paths);
  app.on('second-instance', (_event, _args, _folder, data) => void show(data as Wish));
  app.on('window-all-closed', () => app.quit());
  app.on('will-quit', () => windows.workbench.close());
  await show(wish);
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
