// Every command, once. The palette, the menus and the shortcuts are all made from this list.
import { stepsOf } from '../../core/workbench/lineage.ts';
import type { Row as ListedRow } from '../../core/workbench/listing.ts';
import { groupOf, inMenuOrder } from '../../core/workbench/menus.ts';
import type { MenuEntry } from '../../electron/menu.ts';
import { removeFromCatalog, startRenaming } from '../state/catalog-actions.ts';
import { offeredCommands, type Command } from '../state/commands.svelte.ts';
import { chooseTheme, layers, layout, type Theme } from '../state/layout.svelte.ts';
import { navigation } from '../state/navigation.svelte.ts';
import { openFormHere } from '../state/open-form.ts';
import { copyText, isBrowser, revealAction } from '../state/system.ts';
import { changes } from '../state/undo.svelte.ts';
import { workbench } from '../state/workbench.svelte.ts';
import { focusPane, focusSearch } from './panes.ts';

type Row = [id: string, title: string, run: () => unknown, more?: Partial<Command>];

/** A dividing line comes before these in their menus. */
const GROUP_STARTS = [
  'connect',
  'save-recipe',
  'rename',
  'remove',
  'find',
  'toggle-sidebar',
  'theme-system',
  'next-pane',
  'tab-samples',
];
const THEMES: Theme[] = ['system', 'light', 'dark'];

/** It reads state, so call it in a `$derived`. A view's command replaces one with the same id. */
export function listCommands(): Command[] {
  const menu = (name: Command['menu'], rows: Row[]): Command[] =>
    rows.map(([id, title, run, more]) => ({ id, title, run, menu: name, ...more }));
  const offered = offeredCommands();
  const standard = [
    ...menu('File', fileRows()),
    ...menu('Tools', toolRows()),
    ...menu('Edit', editRows()),
    ...menu('View', viewRows()),
    ...menu('Go', goRows()),
    ...menu('Help', [['shortcuts', 'Keyboard shortcuts', () => (layers.shortcuts = true), { shortcut: '?' }]]),
    ...Object.values(workbench.listing)
      .flat()
      .flatMap((row: ListedRow) => [
        goTo(row, `${row.label} (${row.item.title})`),
        ...row.under.map((child) => goTo(child, `${row.label}: ${child.label} (${child.item.name})`)),
      ]),
  ];
  const isReplaced = ({ id, shortcut }: Command): boolean =>
    offered.some((command) => command.id === id || (shortcut && command.shortcut === shortcut));
  const all = [...standard.filter((command) => !isReplaced(command)), ...offered];
  return isBrowser ? all.map((command) => ({ ...command, shortcut: browserShortcut(command.shortcut) })) : all;
}

/** A browser keeps Mod+1 to Mod+9 for its tabs, and F6 for its address bar. */
function browserShortcut(shortcut: string | undefined): string | undefined {
  return shortcut?.replace(/^Mod\+(\d)$/, '$1').replace(/.*F6$/, 'Mod+$&');
}

function goTo({ item: { path } }: ListedRow, name: string): Command {
  return { id: `dataset:${path}`, title: `Go to ${name}`, run: () => navigation.openDataset(path) };
}

export function menuEntries(commands: Command[]): MenuEntry[] {
  return commands.flatMap(({ id, title, menu, submenu, shortcut, disabled, checked }) =>
    menu ? { id, title, menu, submenu, startsGroup: startsGroup({ id }), shortcut, enabled: !disabled, checked } : [],
  );
}

export function startsGroup({ id }: Pick<Command, 'id'>): boolean {
  return GROUP_STARTS.includes(id);
}

function unless(possible: unknown, reason: string): Partial<Command> {
  return possible ? {} : { disabled: reason };
}

function fileRows(): Row[] {
  const item = workbench.shown;
  const path = item?.path ?? '';
  const needsItem = unless(item, 'Open a dataset first');
  const reveal = revealAction(path, workbench.files.includes(path));
  const connect: Row = ['connect', 'Connect over SSH…', () => (layers.connect = true)];
  return [
    ['open-folder', 'Open folder…', () => workbench.pickAndOpen('folder'), { shortcut: 'Mod+O' }],
    ['open-file', 'Open file…', () => workbench.pickAndOpen('file'), { shortcut: 'Mod+Shift+O' }],
    ...navigation.recent.map((recent): Row => [
      `recent:${recent}`,
      recent,
      () => workbench.reopen(recent),
      { submenu: 'Open recent' },
    ]),
    [
      'sample',
      'Open the sample',
      () => workbench.openSample(),
      unless(!workbench.preparingSample, 'It is being prepared'),
    ],
    ...(isBrowser ? [] : [connect]),
    [
      'save-recipe',
      'Save history as recipe…',
      () => (layers.recipe = stepsOf(workbench.jobs.filter(({ hidden }) => !hidden))),
      unless(workbench.hasHistory, 'No job has finished yet'),
    ],
    ['rename', 'Rename…', () => startRenaming(path), unless(workbench.row(path), 'Open a dataset first')],
    [
      'attach-photos',
      'Attach photos…',
      () => workbench.attachPhotos(path),
      unless(item?.kind === 'image-db', 'Open an image DB first'),
    ],
    ['copy-path', 'Copy path', () => copyText(path), needsItem],
    ...(reveal ? [['reveal', reveal.label, () => workbench.perform(reveal), needsItem] satisfies Row] : []),
    ['remove', 'Remove from catalog', () => removeFromCatalog(path), needsItem],
  ];
}

function toolRows(): Row[] {
  return inMenuOrder(workbench.operations, ({ name }) => name).map((spec) => [
    `form:${spec.name}`,
    `${spec.title}…`,
    () => openFormHere(spec),
    { submenu: groupOf(spec.name) },
  ]);
}

function editRows(): Row[] {
  const { state } = navigation.visit;
  /** The page's own last change or the window's, whichever is later. */
  const row = (action: 'undo' | 'redo', title: string, shortcut: string): Row => {
    const [own, shared] = action === 'undo' ? [state.toUndo, changes.toUndo] : [state.toRedo, changes.toRedo];
    const isShared = shared !== undefined && shared.at > (own?.at ?? -Infinity);
    const run = async (): Promise<void> => {
      await (isShared ? changes : state)[action]();
      if (isShared) workbench.announce(`${action === 'undo' ? 'Undid' : 'Redid'} ${shared.label}`);
      navigation.remember();
    };
    return [
      action,
      isShared ? `${title} ${shared.label}` : title,
      run,
      { shortcut, ...unless(own ?? shared, `Nothing to ${action}`) },
    ];
  };
  const find = (): unknown => focusSearch() || (layers.palette = true);
  return [
    row('undo', 'Undo', 'Mod+Z'),
    row('redo', 'Redo', 'Mod+Shift+Z'),
    ['find', 'Find', find, { shortcut: 'Mod+F' }],
  ];
}

function viewRows(): Row[] {
  return [
    ['toggle-palette', 'Command palette', () => (layers.palette = !layers.palette), { shortcut: 'Mod+K' }],
    ['toggle-sidebar', 'Toggle catalog', () => (layout.sidebar = !layout.sidebar), { shortcut: 'Mod+B' }],
    ['toggle-inspector', 'Toggle inspector', () => (layout.inspector = !layout.inspector), { shortcut: 'Mod+I' }],
    ['toggle-jobs', 'Toggle jobs', () => (layout.jobs = !layout.jobs), { shortcut: 'Mod+J' }],
    ...THEMES.map((theme): Row => [
      `theme-${theme}`,
      `Use the ${theme} theme`,
      () => chooseTheme(theme),
      { submenu: 'Theme', checked: layout.theme === theme },
    ]),
  ];
}

function goRows(): Row[] {
  const { canGoBack, canGoForward } = navigation;
  return [
    ['home', 'Start page', () => navigation.go({ view: 'home' })],
    ['back', 'Back', () => navigation.step(-1), { shortcut: 'Mod+[', ...unless(canGoBack, 'This is the first page') }],
    [
      'forward',
      'Forward',
      () => navigation.step(1),
      { shortcut: 'Mod+]', ...unless(canGoForward, 'This is the last page') },
    ],
    ['next-pane', 'Next pane', () => focusPane(1), { shortcut: 'F6' }],
    ['previous-pane', 'Previous pane', () => focusPane(-1), { shortcut: 'Shift+F6' }],
  ];
}
