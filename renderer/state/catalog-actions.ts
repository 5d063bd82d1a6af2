// What can be done to a row of the catalog. Each change can be undone.
import { counted } from '../../core/base/wording.ts';
import { standsFor } from '../../core/workbench/listing.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';
import { call } from './bridge.ts';
import { layers, layout } from './layout.svelte.ts';
import { navigation } from './navigation.svelte.ts';
import { copyText, revealAction } from './system.ts';
import { changes } from './undo.svelte.ts';
import { workbench } from './workbench.svelte.ts';

export function startRenaming(path: string): void {
  layout.sidebar = true;
  layers.renaming = path;
}

/** An empty name brings back that of its file. */
export function rename(item: CatalogItem, name: string): void {
  const [before, after] = [workbench.givenName(item.path), name.trim() || undefined];
  if (before === after) return;
  const give = (given?: string) => (): void => workbench.giveName(item.path, given);
  give(after)();
  changes.add({ label: `renaming ${item.name}`, undo: give(before), redo: give(after) });
}

/** A dataset takes along what is listed under it, and the sources that only it stood for. */
export async function removeFromCatalog(path: string): Promise<void> {
  const [row, { items }] = [workbench.row(path), workbench];
  const under = row?.under.map(({ item }) => item.path) ?? [];
  const holders = (item: CatalogItem): string[] => items.filter((one) => standsFor(one, item)).map((one) => one.path);
  const paths = items
    .filter((item) => item.path === path || under.includes(item.path) || holders(item).join('\0') === path)
    .map((item) => item.path);
  const name = row?.label ?? workbench.item(path)?.name ?? path;
  const shown = paths.find((each) => each === workbench.shown?.path);
  const redo = async (): Promise<void> => {
    const owner = workbench.shown && workbench.ownerOf(workbench.shown)?.path;
    if (paths.includes(workbench.shown?.path ?? '')) {
      if (owner && !paths.includes(owner)) navigation.openDataset(owner);
      else navigation.go({ view: 'home' });
    }
    await call('catalog.remove', { paths });
  };
  const undo = async (): Promise<void> => {
    await call('catalog.restore', { paths });
    if (shown) navigation.openDataset(shown);
  };
  await redo();
  changes.add({ label: `removing ${name}`, undo, redo });
  const along = under.length > 0 ? ` and ${counted(under.length, 'attachment')}` : '';
  workbench.announce(`Removed ${name}${along} from the catalog. Its files are untouched.`, { offersUndo: true });
}

export function catalogActions({ path }: CatalogItem): { label: string; isDangerous?: boolean; run(): unknown }[] {
  const reveal = revealAction(path, workbench.files.includes(path));
  return [
    ...(workbench.row(path) ? [{ label: 'Rename…', run: () => startRenaming(path) }] : []),
    ...(reveal ? [{ label: reveal.label, run: () => workbench.perform(reveal) }] : []),
    { label: 'Copy path', run: () => copyText(path) },
    { label: 'Remove from catalog', isDangerous: true, run: () => removeFromCatalog(path) },
  ];
}
