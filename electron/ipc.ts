import { ipcMain, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { BoxwoodError, toBoxwoodError } from '../core/base/errors.ts';
import type { CallName, Reply } from './bridge.ts';
import { CALLS, type Host } from './calls.ts';
import { CALL_CHANNEL } from './channels.ts';
import { PAGE_URL } from './protocol.ts';

/** Answers our own page only, and only calls that match their schema. */
export function answerCalls(host: Host): void {
  ipcMain.handle(CALL_CHANNEL, async ({ senderFrame }, name: unknown, args: unknown): Promise<Reply<unknown>> => {
    try {
      if (!isOurPage(senderFrame, host.window)) throw new BoxwoodError('permission-denied', 'Unknown sender');
      if (typeof name !== 'string' || !Object.hasOwn(CALLS, name)) throw new BoxwoodError('usage', 'Unknown call');
      const { schema, handle } = CALLS[name as CallName];
      const parsed = schema.safeParse(args);
      if (!parsed.success) throw new BoxwoodError('usage', `${name}: ${z.prettifyError(parsed.error)}`);
      return { value: await handle(parsed.data as never, host) };
    } catch (error) {
      return { error: toBoxwoodError(error).toData() };
    }
  });
}

function isOurPage(frame: Electron.WebFrameMain | null, window: BrowserWindow): boolean {
  return frame === window.webContents.mainFrame && frame.url === PAGE_URL;
}
