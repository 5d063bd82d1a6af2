import { BrowserWindow, Menu, type MenuItemConstructorOptions } from 'electron';
import { z } from 'zod';
import { sendEvent } from './events.ts';

export const menuEntry = z.object({
  id: z.string(),
  title: z.string(),
  menu: z.enum(['File', 'Edit', 'View', 'Go', 'Tools', 'Help']),
  submenu: z.string().optional(),
  /** A dividing line comes before it. */
  startsGroup: z.boolean().optional(),
  /** Such as `Mod+K`. */
  shortcut: z.string().optional(),
  enabled: z.boolean(),
  /** Makes it one of several choices. */
  checked: z.boolean().optional(),
});
export type MenuEntry = z.output<typeof menuEntry>;

const entriesByWindow = new WeakMap<BrowserWindow, MenuEntry[]>();
let shownLayout: string | undefined;

/** All windows share one menu, which is that of the window in front. */
export function giveMenu(window: BrowserWindow): void {
  const show = (): void => showMenu(entriesByWindow.get(window) ?? [], window);
  show();
  window.on('focus', show);
}

/** The native menu shows the page's commands. The page handles their keys, so the menu only displays them. */
export function setMenu(entries: MenuEntry[], window: BrowserWindow): void {
  entriesByWindow.set(window, entries);
  if ((BrowserWindow.getFocusedWindow() ?? window) === window) showMenu(entries, window);
}

function showMenu(entries: MenuEntry[], window: BrowserWindow): void {
  // Building the menu again would close it, so it is done only when its items change.
  const layout = JSON.stringify([window.id, entries.map((entry) => ({ ...entry, enabled: undefined }))]);
  if (layout !== shownLayout) Menu.setApplicationMenu(Menu.buildFromTemplate(templateOf(entries, window)));
  shownLayout = layout;
  for (const { id, enabled } of entries) {
    const item = Menu.getApplicationMenu()?.getMenuItemById(id);
    if (item) item.enabled = enabled;
  }
}

function templateOf(entries: MenuEntry[], window: BrowserWindow): MenuItemConstructorOptions[] {
  const itemOf = ({ id, title, shortcut, checked }: MenuEntry): MenuItemConstructorOptions => ({
    id,
    label: title.replaceAll('&', '&&'),
    ...(checked === undefined ? {} : { type: 'radio', checked }),
    // macOS would take a single key away from text fields.
    accelerator: shortcut?.length === 1 && isMac ? undefined : shortcut?.replace('Mod', 'CmdOrCtrl'),
    registerAccelerator: false,
    click: () => sendEvent(window, 'command', id),
  });
  const menuOf = (
    label: MenuEntry['menu'],
    ...standard: MenuItemConstructorOptions['role'][]
  ): MenuItemConstructorOptions => {
    const own = entries.filter(({ menu }) => menu === label);
    const groups = Map.groupBy(own, (entry) => entry.submenu ?? entry);
    return {
      label,
      submenu: [
        ...[...groups].flatMap(([group, members]) => [
          ...(members[0].startsGroup ? [{ type: 'separator' as const }] : []),
          typeof group === 'string' ? { label: group, submenu: members.map(itemOf) } : itemOf(group),
        ]),
        ...(standard.length > 0 ? [{ type: 'separator' as const }] : []),
        ...standard.map((role) => ({ role })),
      ],
    };
  };
  const isMac = process.platform === 'darwin';
  return [
    ...(isMac ? [{ role: 'appMenu' as const }] : []),
    menuOf('File', 'quit'),
    menuOf('Edit', 'cut', 'copy', 'paste', 'selectAll'),
    menuOf('View', 'zoomIn', 'zoomOut', 'resetZoom', 'togglefullscreen'),
    menuOf('Go'),
    menuOf('Tools'),
    menuOf('Help'),
  ];
}
