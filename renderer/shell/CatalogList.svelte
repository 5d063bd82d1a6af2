<!-- @component The catalog's groups and rows. It is one stop for the Tab key, and the arrow keys move within it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Row } from '../../core/workbench/listing.ts';
  import { removeFromCatalog, startRenaming } from '../state/catalog-actions.ts';
  import { layers, layout } from '../state/layout.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { isRemote } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import CatalogRow from './CatalogRow.svelte';

  /** A shorter list is taken in at a glance. */
  const FILTER_FROM_ITEMS = 15;
  const TITLES = { datasets: 'Datasets', files: 'Files', sample: 'Sample' } as const;

  type Line = { row: Row; parent?: Row; isOpen?: boolean };

  let typed = $state('');
  let focused = $state<string>();
  let list = $state<HTMLElement>();

  const hasFilter = $derived(workbench.items.length >= FILTER_FROM_ITEMS);
  const words = $derived(hasFilter ? (typed.toLowerCase().match(/\S+/g) ?? []) : []);
  const groups = $derived(
    (['datasets', 'files', 'sample'] as const)
      .map((id) => ({ id, rows: workbench.listing[id] }))
      .filter(({ id, rows }) => rows.length > 0 || id === 'datasets')
      .map(({ id, rows }) => ({ id, count: rows.length, lines: isOpen(id) ? rows.flatMap(linesOf) : [] })),
  );
  const lines = $derived(groups.flatMap((group) => group.lines));
  const lineAt = (path?: string): Line | undefined => lines.find(({ row }) => row.item.path === path);
  /** A folded dataset stands for its attachment. */
  const current = $derived(
    (lineAt(workbench.shown?.path) ?? lineAt(workbench.shown && workbench.ownerOf(workbench.shown)?.path))?.row.item
      .path,
  );
  const tabStop = $derived((lineAt(focused) ?? lineAt(current) ?? lines.at(0))?.row.item.path);

  $effect(() => {
    focused = undefined;
    buttonAt(current)?.scrollIntoView({ block: 'nearest' });
  });
  // A row that is to be renamed must be in sight.
  $effect(() => {
    const path = layers.renaming;
    untrack(() => {
      if (!path || lineAt(path)) return;
      typed = '';
      for (const [id, rows] of Object.entries(workbench.listing) as [string, Row[]][]) {
        const top = rows.find((row) => [row, ...row.under].some(({ item }) => item.path === path));
        if (top) layout.folded = layout.folded.filter((key) => key !== id && key !== top.item.path);
      }
    });
  });

  function isOpen(key: string): boolean {
    return words.length > 0 || !layout.folded.includes(key);
  }

  function fold(key: string): void {
    layout.folded = layout.folded.includes(key)
      ? layout.folded.filter((each) => each !== key)
      : [...layout.folded, key];
  }

  function linesOf(row: Row): Line[] {
    const matches = (...rows: Row[]): boolean =>
      words.every((word) => rows.some(({ label, item }) => `${label} ${item.name}`.toLowerCase().includes(word)));
    const under = row.under.filter((child) => matches(row, child));
    if (under.length === 0) return matches(row) ? [{ row }] : [];
    const open = isOpen(row.item.path);
    return [{ row, isOpen: open }, ...(open ? under.map((child) => ({ row: child, parent: row })) : [])];
  }

  function buttonAt(path?: string): HTMLElement | null | undefined {
    return list?.querySelector(`[data-path="${CSS.escape(path ?? '')}"]`);
  }

  function onkeydown(event: KeyboardEvent): void {
    const line = lineAt((event.target as HTMLElement).dataset.path);
    if (!line || event.ctrlKey || event.metaKey || event.altKey) return;
    const [place, { path }] = [lines.indexOf(line), line.row.item];
    const focus = (row?: Row): void => buttonAt(row?.item.path)?.focus();
    const keys: Record<string, (() => void) | undefined> = {
      ArrowDown: () => focus(lines.at(place + 1)?.row),
      ArrowUp: () => focus(lines[Math.max(0, place - 1)].row),
      Home: () => focus(lines[0].row),
      End: () => focus(lines.at(-1)?.row),
      ArrowLeft: () => (line.isOpen ? fold(path) : focus(line.parent)),
      ArrowRight: () => (line.isOpen === false ? fold(path) : focus(line.row.under[0])),
      F2: () => startRenaming(path),
      Delete() {
        if (event.repeat) return;
        focus((lines.slice(place + 1).find(({ parent }) => parent !== line.row) ?? lines[place - 1])?.row);
        void removeFromCatalog(path);
      },
    };
    if (keys[event.key]) event.preventDefault();
    keys[event.key]?.();
  }
</script>

{#if hasFilter}
  <input
    type="search"
    aria-label="Filter the catalog"
    placeholder="Filter by name"
    bind:value={typed}
    onkeydown={({ key }) => key === 'ArrowDown' && buttonAt(lines.at(0)?.row.item.path)?.focus()}
  />
{/if}
<!-- svelte-ignore a11y_no_static_element_interactions (the keys are those of the rows' buttons) -->
<div class="stack grow groups" bind:this={list} {onkeydown}>
  {#each groups as { id, count, lines: shown } (id)}
    <section aria-label={TITLES[id]}>
      <div class="row heading">
        <h3 class="grow">
          <button class="plain" aria-expanded={isOpen(id)} onclick={() => fold(id)}>
            {TITLES[id]}{isOpen(id) ? '' : ` (${count}) ▸`}
          </button>
        </h3>
        {#if id === 'datasets'}
          <button
            class="quiet"
            aria-label="New: Create dataset"
            title="Create a dataset"
            onclick={() => navigation.openForm('dataset create')}
          >
            +
          </button>
        {/if}
      </div>
      <ul>
        {#each shown as { row, parent, isOpen } (row.item.path)}
          {const path = $derived(row.item.path)}
          <CatalogRow
            {row}
            {isOpen}
            isAttached={parent !== undefined}
            isCurrent={path === current}
            isTabStop={path === tabStop}
            onfold={() => fold(path)}
            onfocus={() => (focused = path)}
          />
        {/each}
      </ul>
      {#if count === 0}<p class="muted small">
          {isRemote ? 'Open photos or shards to start.' : 'Drop photos or shards here.'}
        </p>{/if}
    </section>
  {/each}
  {#if words.length > 0 && lines.length === 0}<p class="muted small">No name matches.</p>{/if}
</div>

<style>
  input {
    flex: none;
    margin: 0 8px 4px;
  }
  .groups {
    padding: 0 6px 8px;
    overflow: hidden auto;
  }
  .heading {
    height: 24px;
    padding-left: 10px;
  }
  h3 button {
    width: 100%;
    height: 24px;
  }
  p {
    padding: 2px 10px;
  }
</style>
