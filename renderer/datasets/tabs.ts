// The views of a dataset. Some show the dataset itself, and the others one of its attachments.
import type { CatalogItem } from '../../core/workbench/model.ts';
import { attachmentsOf } from '../../core/workbench/owners.ts';
import { navigation } from '../state/navigation.svelte.ts';
import { saveSetting, setting } from '../state/settings.ts';
import { workbench } from '../state/workbench.svelte.ts';

export interface Tab {
  id: string;
  title: string;
  /** The kinds of attachment that it shows, the most fitting first. */
  kinds?: string[];
}

export const TABS: Tab[] = [
  { id: 'samples', title: 'Samples' },
  { id: 'clean', title: 'Clean' },
  { id: 'regions', title: 'Regions', kinds: ['image-db'] },
  { id: 'texts', title: 'Texts', kinds: ['text-db'] },
  { id: 'map', title: 'Map', kinds: ['map'] },
  { id: 'search', title: 'Search', kinds: ['index'] },
  { id: 'batches', title: 'Batches', kinds: ['plan'] },
  { id: 'health', title: 'Health' },
  { id: 'export', title: 'Export' },
];

/** `asked` is the route's, which counts only for a dataset itself. */
export function tabOf(item: CatalogItem, asked?: string): Tab | undefined {
  if (item.kind === 'dataset') return TABS.find(({ id }) => id === asked) ?? TABS[0];
  return TABS.find(({ kinds }) => kinds?.includes(item.kind));
}

export function itemsOfTab(dataset: CatalogItem, { kinds = [] }: Tab): CatalogItem[] {
  return attachmentsOf(dataset, workbench.items).filter(({ kind }) => kinds.includes(kind));
}

/** The attachment that was last shown in a tab, or else the newest. */
export function shownIn(dataset: CatalogItem, id: string): CatalogItem | undefined {
  const items = TABS.filter((tab) => tab.id === id).flatMap((tab) => itemsOfTab(dataset, tab));
  const last = setting<string>(`tab:${id}:${dataset.path}`);
  return items.find(({ path }) => path === last) ?? items.at(-1);
}

export function openTab(dataset: CatalogItem, id: string): void {
  const shown = shownIn(dataset, id);
  if (shown) navigation.openDataset(shown.path);
  else navigation.openTab(dataset.path, id);
}

export function rememberShown(dataset: CatalogItem, tab: Tab, item: CatalogItem): void {
  if (tab.kinds && item.path !== dataset.path) saveSetting(`tab:${tab.id}:${dataset.path}`, item.path);
}
