import type { BrowserWindow } from 'electron';
import { BoxwoodError } from '../core/base/errors.ts';
import type { CallReply } from '../core/workbench/calls.ts';
import { CALL_CHANNEL } from './channels.ts';
import { PAGE_URL } from './protocol.ts';

/** Answers this window's own page only. */
export function answerCalls(
  { webContents }: BrowserWindow,
  answer: (name: string, args: unknown) => Promise<CallReply<unknown>>,
): void {
  webContents.ipc.handle(CALL_CHANNEL, ({ senderFrame }, name: unknown, args: unknown) =>
    senderFrame === webContents.mainFrame && senderFrame.url === PAGE_URL
      ? answer(String(name), args)
      : { error: new BoxwoodError('permission-denied', 'Unknown sender').toData() },
  );
}
