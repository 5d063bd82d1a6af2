// The calls that need the desktop: dialogs, the menu and the clipboard.
import { clipboard, dialog, nativeTheme, shell, type BrowserWindow } from 'electron';
import { z } from 'zod';
import type { RemotePlace } from '../core/remote/remote-place.ts';
import { call } from '../core/workbench/call.ts';
import type { Workbench } from '../core/workbench/workbench.ts';
import { askWhereToSave, saveAs } from './dialogs.ts';
import { menuEntry, setMenu } from './menu.ts';
import { theme } from './window-place.ts';

export interface DesktopHost {
  window: BrowserWindow;
  /** This machine's, whichever the window shows. */
  workbench: Workbench;
  connect(place: RemotePlace): Promise<void>;
  /** The first view is drawn, or has failed with this message. */
  onSettled(failure?: string): void;
}

export const DESKTOP_CALLS = {
  'desktop.connect': call(
    { host: z.string(), path: z.string().optional(), command: z.string().optional() },
    ({ host, path, command }, { connect }: DesktopHost) =>
      connect({ host, paths: path ? [path] : [], command: command || undefined }),
  ),
  'desktop.settled': call({ failure: z.string().optional() }, ({ failure }, host: DesktopHost) =>
    host.onSettled(failure),
  ),
  'desktop.pick': call(
    {
      pick: z.enum(['file', 'folder', 'new-file']),
      title: z.string(),
      many: z.boolean().default(false),
      name: z.string().default(''),
    },
    async ({ pick, title, many, name }, { window }: DesktopHost) => {
      if (pick === 'new-file') return [await askWhereToSave(window, name, title)].filter((path) => path !== undefined);
      const properties: Electron.OpenDialogOptions['properties'] =
        pick === 'file' ? ['openFile'] : ['openDirectory', 'createDirectory'];
      if (many) properties.push('multiSelections');
      return (await dialog.showOpenDialog(window, { title, properties })).filePaths;
    },
  ),
  'desktop.copy': call({ text: z.string() }, ({ text }, _: DesktopHost) => clipboard.writeText(text)),
  'desktop.saveText': call({ name: z.string(), text: z.string() }, ({ name, text }, { window }: DesktopHost) =>
    saveAs(window, name, text),
  ),
  'desktop.reveal': call({ path: z.string().min(1) }, (args, _: DesktopHost) => shell.showItemInFolder(args.path)),
  'desktop.theme': call({ theme }, (args, { workbench }: DesktopHost) => {
    nativeTheme.themeSource = args.theme;
    // A window over SSH keeps its settings on the server, but the next launch takes its theme from here.
    workbench.catalog.saveSettings(args);
  }),
  'desktop.menu': call({ entries: z.array(menuEntry) }, ({ entries }, { window }: DesktopHost) =>
    setMenu(entries, window),
  ),
};
