// Every command, once. The palette, the native menu and the shortcuts are all made from this list.
import type { MenuEntry } from '../../electron/menu.ts';
import { offeredCommands, type Command } from '../state/commands.svelte.ts';
import { layout } from '../state/layout.svelte.ts';
import { navigation } from '../state/navigation.svelte.ts';
import { workbench } from '../state/workbench.svelte.ts';

/** It reads state, so call it in a `$derived`. */
export function listCommands(): Command[] {
  const { route } = navigation;
  const item = route.view === 'dataset' ? workbench.item(route.path) : undefined;
  const toggle = (pane: keyof typeof layout, title: string, shortcut: string): Command => ({
    id: `toggle-${pane}`,
    title,
    menu: 'View',
    shortcut,
    run: () => (layout[pane] = !layout[pane]),
  });
  const { state } = navigation.visit;
  const change = (action: 'undo' | 'redo', title: string, shortcut: string, possible: boolean): Command => ({
    id: action,
    title,
    menu: 'Edit',
    shortcut,
    disabled: possible ? undefined : `Nothing to ${action}`,
    run() {
      state[action]();
      navigation.remember();
    },
  });
  return [
    change('undo', 'Undo', 'Mod+Z', state.canUndo),
    change('redo', 'Redo', 'Mod+Shift+Z', state.canRedo),
    ...offeredCommands(),
    {
      id: 'open-folder',
      title: 'Open folder…',
      menu: 'File',
      shortcut: 'Mod+O',
      run: () => workbench.pickAndOpen('folder'),
    },
    {
      id: 'open-file',
      title: 'Open file…',
      menu: 'File',
      shortcut: 'Mod+Shift+O',
      run: () => workbench.pickAndOpen('file'),
    },
    {
      id: 'sample',
      title: 'Open the sample',
      menu: 'File',
      disabled: workbench.preparingSample ? 'It is being prepared' : undefined,
      run: () => workbench.openSample(),
    },
    {
      id: 'attach-photos',
      title: 'Attach photos…',
      menu: 'File',
      disabled: item?.kind === 'image-db' ? undefined : 'Open an image DB first',
      run: () => item && workbench.attachPhotos(item.path),
    },
    {
      id: 'remove',
      title: 'Remove from library',
      menu: 'File',
      disabled: item ? undefined : 'Open a dataset first',
      run: () => item && workbench.remove(item.path),
    },
    ...workbench.operations.map(({ name, title }): Command => ({
      id: `form:${name}`,
      title: `${title}…`,
      menu: 'Tools',
      run: () => navigation.openForm(name),
    })),
    toggle('palette', 'Command palette', 'Mod+K'),
    toggle('sidebar', 'Toggle library', 'Mod+B'),
    toggle('inspector', 'Toggle inspector', 'Mod+I'),
    toggle('jobs', 'Toggle jobs', 'Mod+J'),
    { id: 'home', title: 'Start page', menu: 'Go', run: () => navigation.go({ view: 'home' }) },
    {
      id: 'back',
      title: 'Back',
      menu: 'Go',
      shortcut: 'Mod+[',
      disabled: navigation.canGoBack ? undefined : 'This is the first page',
      run: () => navigation.step(-1),
    },
    {
      id: 'forward',
      title: 'Forward',
      menu: 'Go',
      shortcut: 'Mod+]',
      disabled: navigation.canGoForward ? undefined : 'This is the last page',
      run: () => navigation.step(1),
    },
    ...workbench.library.map(({ path, name, title, variant }) => ({
      id: `dataset:${path}`,
      title: `Go to ${name} (${variant ?? title})`,
      run: () => navigation.openDataset(path),
    })),
  ];
}

export function menuEntries(commands: Command[]): MenuEntry[] {
  return commands.flatMap(({ id, title, menu, shortcut, disabled }) =>
    menu ? { id, title, menu, shortcut, enabled: !disabled } : [],
  );
}
