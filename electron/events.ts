import type { BrowserWindow } from 'electron';
import { EVENT_CHANNEL, type Events } from './channels.ts';

export function sendEvent<Name extends keyof Events>(window: BrowserWindow, name: Name, payload: Events[Name]): void {
  if (!window.isDestroyed()) window.webContents.send(EVENT_CHANNEL, name, payload);
}
