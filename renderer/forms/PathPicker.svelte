<!-- @component Ways to fill a path without typing it: the catalog and the system's dialogs. -->
<script lang="ts">
  import type { FieldSpec } from '../../core/operations/spec.ts';
  import Menu from '../shared/Menu.svelte';
  import { call } from '../state/bridge.ts';
  import { workbench } from '../state/workbench.svelte.ts';

  const { field, onpick }: { field: FieldSpec; onpick(paths: string[]): void } = $props();

  const takesAnything = $derived(field.role === 'input' && field.positional && !field.pick);
  const offered = $derived(field.accepts ? workbench.itemsOf(...field.accepts) : takesAnything ? workbench.items : []);
  // Only macOS has a dialog that picks either.
  const picks = $derived(field.pick ? [field.pick] : (['folder', 'file'] as const));

  async function browse(kind: 'file' | 'folder'): Promise<void> {
    const pick = kind === 'file' && field.role === 'output' ? 'new-file' : kind;
    const paths = await call('desktop.pick', { pick, title: field.label, many: field.list });
    if (paths.length > 0) onpick(paths);
  }
</script>

{#if offered.length > 0}
  <Menu
    label="Catalog"
    actions={offered.map(({ name, variant, title, path }) => ({
      label: `${name} (${variant ?? title})`,
      run: () => onpick([path]),
    }))}
  />
{/if}
{#each picks as pick (pick)}
  <button type="button" onclick={() => browse(pick)}>{pick === 'file' ? 'File…' : 'Folder…'}</button>
{/each}
