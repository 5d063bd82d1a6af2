import type { HistoryStep } from '../../core/workbench/model.ts';
import { call } from './bridge.ts';
import { saveSetting, setting } from './settings.ts';
import { isBrowser } from './system.ts';

export type Theme = 'system' | 'light' | 'dark';

/** Which panes are showing, and their sizes in pixels. */
export const layout = $state({
  sidebar: true,
  inspector: true,
  jobs: false,
  sidebarWidth: 240,
  inspectorWidth: 320,
  jobsHeight: 140,
  /** The inspector's files and history. */
  history: false,
  /** The catalog's groups, and the paths of its datasets, that are folded. */
  folded: [] as string[],
  theme: 'system' as Theme,
});

/** What floats over the panes. `recipe` holds the steps that are on offer, and `renaming` a catalog item's path. */
export const layers = $state({
  palette: false,
  shortcuts: false,
  connect: false,
  recipe: undefined as HistoryStep[] | undefined,
  renaming: undefined as string | undefined,
});

/** Restores the layout, and from then on saves it. */
export function keepLayout(): void {
  Object.assign(layout, setting<object>('layout'));
  showTheme(layout.theme);
  $effect.root(() => {
    $effect(() => saveSetting('layout', $state.snapshot(layout)));
  });
}

export async function chooseTheme(theme: Theme): Promise<void> {
  showTheme((layout.theme = theme));
  // The desktop window reads this before the page has loaded.
  saveSetting('theme', theme);
  if (!isBrowser) await call('desktop.theme', { theme });
}

function showTheme(theme: Theme): void {
  document.documentElement.style.colorScheme = theme === 'system' ? '' : theme;
}
