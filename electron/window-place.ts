// The window opens where, and how, it was left.
import { nativeTheme, screen, type BrowserWindow } from 'electron';
import { z } from 'zod';
import type { Catalog } from '../core/workbench/catalog.ts';

const FIRST_SIZE = [1280, 720] as const;

export const theme = z.enum(['system', 'light', 'dark']);
const place = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() }),
  maximized: z.boolean(),
});

export function restoreTheme(catalog: Catalog): void {
  nativeTheme.themeSource = theme.catch('system').parse(catalog.settings().theme);
}

export function keepPlace(window: BrowserWindow, catalog: Catalog, setting: string): void {
  const { data: left } = place.safeParse(catalog.settings()[setting]);
  if (left && isOnScreen(left.bounds)) window.setBounds(left.bounds);
  else {
    window.setContentSize(...FIRST_SIZE);
    window.center();
  }
  if (left?.maximized) window.maximize();
  window.on('close', () =>
    catalog.saveSettings({ [setting]: { bounds: window.getNormalBounds(), maximized: window.isMaximized() } }),
  );
}

/** Its monitor may have been unplugged. */
function isOnScreen(bounds: Electron.Rectangle): boolean {
  const { x, y, width, height } = screen.getDisplayMatching(bounds).bounds;
  const middle = bounds.x + bounds.width / 2;
  return middle > x && middle < x + width && bounds.y >= y && bounds.y < y + height;
}
