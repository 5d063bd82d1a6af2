import { ipcMain, type BrowserWindow } from 'electron';
import { BoxwoodError } from '../core/base/errors.ts';
import { answer } from '../core/workbench/calls.ts';
import { CALLS, type DesktopHost } from './calls.ts';
import { CALL_CHANNEL } from './channels.ts';
import { PAGE_URL } from './protocol.ts';

/** Answers our own page only. */
export function answerCalls(host: DesktopHost): void {
  ipcMain.handle(CALL_CHANNEL, ({ senderFrame }, name: unknown, args: unknown) =>
    isOurPage(senderFrame, host.window)
      ? answer(CALLS, name, args, host)
      : { error: new BoxwoodError('permission-denied', 'Unknown sender').toData() },
  );
}

function isOurPage(frame: Electron.WebFrameMain | null, window: BrowserWindow): boolean {
  return frame === window.webContents.mainFrame && frame.url === PAGE_URL;
}
