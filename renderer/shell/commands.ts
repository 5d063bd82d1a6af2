// Every command, once. The palette, the native menu and the shortcuts are all made from this list.
import type { MenuEntry } from '../../electron/menu.ts';
import { layout } from '../state/layout.svelte.ts';
import { navigation } from '../state/navigation.svelte.ts';
import { workbench } from '../state/workbench.svelte.ts';

export interface Command {
  id: string;
  title: string;
  /** Without one, the command is only in the palette. */
  menu?: MenuEntry['menu'];
  /** Such as `Mod+Shift+O`. Mod is Cmd on macOS and Ctrl elsewhere. */
  shortcut?: string;
  /** Why it cannot run now. */
  disabled?: string;
  run(): unknown;
}

const IS_MAC = navigator.userAgent.includes('Macintosh');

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
  return [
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

export function runCommand(command: Command | undefined): void {
  if (command && !command.disabled) command.run();
}

export function menuEntries(commands: Command[]): MenuEntry[] {
  return commands.flatMap(({ id, title, menu, shortcut, disabled }) =>
    menu ? { id, title, menu, shortcut, enabled: !disabled } : [],
  );
}

/** A key press, spelled as a command's `shortcut` is. */
export function shortcutOf({ key, metaKey, ctrlKey, altKey, shiftKey }: KeyboardEvent): string {
  const held = [(IS_MAC ? metaKey : ctrlKey) && 'Mod', altKey && 'Alt', shiftKey && 'Shift'].filter(Boolean);
  return [...held, key.length === 1 ? key.toUpperCase() : key].join('+');
}

export function shortcutLabel(shortcut: string): string {
  return shortcut.replace('Mod+', IS_MAC ? '⌘' : 'Ctrl+');
}
