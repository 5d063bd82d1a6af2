// The calls that need the desktop: dialogs, the menu and the clipboard. The bridge's types are derived from `CALLS`.
import { clipboard, dialog, nativeTheme, shell, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { idListText } from '../core/storage/id-list-text.ts';
import { call, request, WORKBENCH_CALLS, type WorkbenchHost } from '../core/workbench/calls.ts';
import { recipeOf } from '../core/workbench/saved-recipe.ts';
import { saveAs } from './dialogs.ts';
import { menuEntry, setMenu } from './menu.ts';
import { theme } from './window-place.ts';

export interface DesktopHost extends WorkbenchHost {
  window: BrowserWindow;
  /** The first view is drawn, or has failed with this message. */
  onSettled(failure?: string): void;
}

export const CALLS = {
  ...WORKBENCH_CALLS,
  'desktop.settled': call({ failure: z.string().optional() }, ({ failure }, host: DesktopHost) =>
    host.onSettled(failure),
  ),
  'desktop.saveIds': call({ ids: z.array(z.string()), name: z.string() }, (args, { window }: DesktopHost) =>
    saveAs(window, args.name, () => idListText(args.ids)),
  ),
  'desktop.saveRecipe': call(
    { steps: z.array(z.object(request)) },
    async ({ steps }, { workbench, window }: DesktopHost) => {
      const specs = await workbench.operations();
      return saveAs(window, 'recipe.json', (file) => `${JSON.stringify(recipeOf(steps, specs, file), null, 2)}\n`);
    },
  ),
  'desktop.pick': call(
    { pick: z.enum(['file', 'folder', 'new-file']), title: z.string(), many: z.boolean().default(false) },
    async ({ pick, title, many }, { window }: DesktopHost) => {
      if (pick === 'new-file') return [(await dialog.showSaveDialog(window, { title })).filePath].filter(Boolean);
      const properties: Electron.OpenDialogOptions['properties'] =
        pick === 'file' ? ['openFile'] : ['openDirectory', 'createDirectory'];
      if (many) properties.push('multiSelections');
      return (await dialog.showOpenDialog(window, { title, properties })).filePaths;
    },
  ),
  'desktop.copy': call({ text: z.string() }, ({ text }) => clipboard.writeText(text)),
  'desktop.saveText': call({ name: z.string(), text: z.string() }, ({ name, text }, { window }: DesktopHost) =>
    saveAs(window, name, () => text),
  ),
  'desktop.reveal': call({ path: z.string().min(1) }, (args) => shell.showItemInFolder(args.path)),
  'desktop.theme': call({ theme }, (args, { workbench }) => {
    nativeTheme.themeSource = args.theme;
    workbench.catalog.saveSettings(args);
  }),
  'desktop.menu': call({ entries: z.array(menuEntry) }, ({ entries }, { window }: DesktopHost) =>
    setMenu(entries, window),
  ),
};
