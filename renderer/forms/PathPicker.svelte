<!-- @component Ways to fill a path without typing it: the catalog, by name, and the system's dialogs. -->
<script lang="ts">
  import type { FieldSpec } from '../../core/operations/spec.ts';
  import type { CatalogItem } from '../../core/workbench/model.ts';
  import Menu, { type MenuAction } from '../shared/Menu.svelte';
  import { pickPaths } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { detailsOf } from './catalog-words.ts';

  interface Props {
    field: FieldSpec;
    /** What belongs to it comes first. */
    dataset?: CatalogItem;
    onpick(paths: string[]): void;
  }
  const { field, dataset, onpick }: Props = $props();

  const takesAnything = $derived(field.role === 'input' && field.positional && !field.pick);
  const offered = $derived(field.accepts ? workbench.itemsOf(...field.accepts) : takesAnything ? workbench.items : []);
  // Only macOS has a dialog that picks either.
  const picks = $derived(field.pick ? [field.pick] : (['folder', 'file'] as const));
  const actions = $derived<MenuAction[]>([
    ...offered
      .toReversed()
      .toSorted((a, b) => Number(isNear(b)) - Number(isNear(a)))
      .map((item) => ({
        label: `${item.name} (${detailsOf(item)})`,
        group: workbench.ownerOf(item)?.name ?? 'Files',
        run: () => onpick([item.path]),
      })),
    ...picks.map((pick) => ({
      label: pick === 'file' ? 'A file…' : 'A folder…',
      group: 'On disk',
      run: () => browse(pick),
    })),
  ]);

  function isNear(item: CatalogItem): boolean {
    return dataset !== undefined && workbench.ownerOf(item)?.path === dataset.path;
  }

  async function browse(kind: 'file' | 'folder'): Promise<void> {
    const pick = kind === 'file' && field.role === 'output' ? 'new-file' : kind;
    const paths = await pickPaths({ pick, title: field.label, many: field.list, asksLater: true });
    if (paths.length > 0) onpick(paths);
  }
</script>

<span>
  {#if actions.length > 1}
    <Menu label="Choose {field.label}" text="Choose ▾" {actions} />
  {:else}
    <button type="button" aria-label="Choose {field.label}" onclick={actions[0].run}>Choose…</button>
  {/if}
</span>

<style>
  span > :global(button) {
    min-width: 92px;
  }
</style>
