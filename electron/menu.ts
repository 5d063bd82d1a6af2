import { Menu, type BrowserWindow, type MenuItemConstructorOptions } from 'electron';
import { z } from 'zod';
import { sendEvent } from './events.ts';

export const menuEntry = z.object({
  id: z.string(),
  title: z.string(),
  menu: z.enum(['File', 'Edit', 'View', 'Go', 'Tools']),
  /** Such as `Mod+K`. */
  shortcut: z.string().optional(),
  enabled: z.boolean(),
});
export type MenuEntry = z.output<typeof menuEntry>;

/** The native menu shows the page's commands. The page handles their keys, so the menu only displays them. */
export function setMenu(entries: MenuEntry[], window: BrowserWindow): void {
  const menuOf = (
    label: MenuEntry['menu'],
    ...standard: MenuItemConstructorOptions['role'][]
  ): MenuItemConstructorOptions => ({
    label,
    submenu: [
      ...entries
        .filter(({ menu }) => menu === label)
        .map(({ id, title, shortcut, enabled }) => ({
          id,
          label: title.replaceAll('&', '&&'),
          enabled,
          accelerator: shortcut?.replace('Mod', 'CmdOrCtrl'),
          registerAccelerator: false,
          click: () => sendEvent(window, 'command', id),
        })),
      ...(standard.length > 0 ? [{ type: 'separator' as const }] : []),
      ...standard.map((role) => ({ role })),
    ],
  });
  const template: MenuItemConstructorOptions[] = [
    ...(process.platform === 'darwin' ? [{ role: 'appMenu' as const }] : []),
    menuOf('File', 'quit'),
    menuOf('Edit', 'cut', 'copy', 'paste', 'selectAll'),
    menuOf('View', 'zoomIn', 'zoomOut', 'resetZoom', 'togglefullscreen'),
    menuOf('Go'),
    menuOf('Tools'),
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
