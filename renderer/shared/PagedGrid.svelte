<!-- @component A virtual grid or list over a pager, with its empty, loading and error states. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import ErrorNote from './ErrorNote.svelte';
  import Loading from './Loading.svelte';
  import type { Pager } from './pager.svelte.ts';
  import VirtualGrid from './VirtualGrid.svelte';

  interface Props {
    pager: Pager<Item>;
    label: string;
    cellWidth?: number;
    cellHeight: number;
    /** Outlives its page, which is dropped when it scrolls far out of sight. */
    selected?: Item;
    cell: Snippet<[Item]>;
    empty: Snippet;
  }
  let { pager, label, cellWidth, cellHeight, selected = $bindable(), cell: itemCell, empty }: Props = $props();

  let index = $state<number>();
  /** The keyboard can reach an item before its page has arrived. */
  let awaited = $state(false);

  function onselect(chosen: number | undefined): void {
    index = chosen;
    awaited = chosen !== undefined;
    if (!awaited) selected = undefined;
  }

  $effect(() => {
    const item = awaited && index !== undefined ? pager.at(index) : undefined;
    if (item) [selected, awaited] = [item, false];
  });
</script>

{#if pager.error}
  <ErrorNote error={pager.error}><button onclick={() => pager.retry()}>Try again</button></ErrorNote>
{:else if pager.total === undefined}
  <Loading />
{:else if pager.total === 0}
  {@render empty()}
{:else}
  <VirtualGrid
    {label}
    {cellWidth}
    {cellHeight}
    count={pager.total}
    selected={selected || awaited ? index : undefined}
    {onselect}
    onrange={(first, last) => pager.show(first, last)}
  >
    {#snippet cell(position)}
      {const item = $derived(pager.at(position))}
      {#if item}{@render itemCell(item)}{:else}<div class="placeholder" aria-label="Loading" role="img"></div>{/if}
    {/snippet}
  </VirtualGrid>
{/if}

<style>
  .placeholder {
    height: calc(100% - 8px);
    margin: 4px 8px;
    border-radius: var(--radius);
    background: var(--panel);
  }
</style>
