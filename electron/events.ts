import type { BrowserWindow } from 'electron';
import { EVENT_CHANNEL, type Events } from './channels.ts';

export function sendEvent<Name extends keyof Events>(window: BrowserWindow, name: Name, payload: Events[Name]): void {
  // While a window closes, its page goes first.
  if (!window.isDestroyed() && !window.webContents.isDestroyed()) window.webContents.send(EVENT_CHANNEL, name, payload);
}
