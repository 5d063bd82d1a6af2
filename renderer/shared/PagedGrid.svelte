<!-- @component A virtual grid or list over a pager, with its empty, loading and error states. -->
<script lang="ts" generics="Item">
  import { untrack, type Snippet } from 'svelte';
  import { beforeSelectionIsRead } from '../state/in-turn.ts';
  import ErrorNote from './ErrorNote.svelte';
  import Loading from './Loading.svelte';
  import type { Pager } from './pager.svelte.ts';
  import VirtualGrid from './VirtualGrid.svelte';

  interface Props {
    pager: Pager<Item>;
    label: string;
    cellWidth?: number;
    cellHeight: number;
    /** The item is kept here, because the pager drops a page that scrolls far out of sight. */
    selected?: Item;
    /** For a view that remembers its selection by id, and uses `selected` only to hear of a new one. */
    isSelected?(item: Item): boolean;
    /** With this, Space, Mod+click and Shift+click mark several items. */
    idOf?(item: Item): string;
    marked?: string[];
    /** Pixels from the top. */
    scrolled?: number;
    /** When this changes, the list is another one and starts at its top. */
    listName?: string;
    /** Enter, or a double click. */
    onopen?(): void;
    cell: Snippet<[Item]>;
    empty: Snippet;
  }
  let {
    pager,
    selected = $bindable(),
    isSelected,
    idOf,
    marked = $bindable([]),
    scrolled = $bindable(0),
    listName,
    cell: itemCell,
    empty,
    ...passedOn
  }: Props = $props();

  let grid = $state<VirtualGrid>();
  let index = $state<number>();
  /** The keyboard can reach an item before its page has arrived. */
  let awaited = $state(false);
  let inSight = $state.raw({ first: 0, last: 0 });
  let shownList = untrack(() => listName);

  const markedIds = $derived(new Set(marked));
  const cursor = $derived.by(() => {
    if (awaited || !isSelected) return awaited || selected ? index : undefined;
    const { first, last } = inSight;
    const positions = [index ?? first, ...Array.from({ length: last - first + 1 }, (_, step) => first + step)];
    // The selected item's page may have been dropped.
    return positions.find((position) => test(position, isSelected)) ?? (pager.at(index ?? 0) ? undefined : index);
  });

  $effect(() => {
    const item = awaited && index !== undefined ? pager.at(index) : undefined;
    if (item) arriveAt(item);
  });
  $effect(() =>
    beforeSelectionIsRead(() => (awaited && index !== undefined ? pager.fetchAt(index).then(arriveAt) : undefined)),
  );
  $effect(() => {
    if (listName !== shownList) [shownList, index, awaited, scrolled] = [listName, undefined, false, 0];
  });

  /** Selects the item so many places on. */
  export function step(by: number): void {
    grid?.step(by);
  }

  export function focus(): void {
    grid?.focus();
  }

  function test(position: number, holds: (item: Item) => boolean): boolean {
    const item = pager.at(position);
    return item !== undefined && holds(item);
  }

  function arriveAt(item: Item): void {
    if (awaited) [selected, awaited] = [item, false];
  }

  function onselect(chosen: number | undefined): void {
    index = chosen;
    awaited = chosen !== undefined;
    if (!awaited) [selected, marked] = [undefined, []];
  }

  async function onmark(from: number, to: number, how: 'toggle' | 'extend'): Promise<void> {
    if (!idOf) return;
    const isFirstMark = marked.length === 0;
    const [first, last] = [Math.min(from, to), Math.max(from, to)];
    const items =
      how === 'extend'
        ? (pager.held(first, last) ?? (await pager.slice(first, last)))
        : await Promise.all((isFirstMark ? [from, to] : [to]).map((position) => pager.fetchAt(position)));
    const ids = items.map(idOf);
    const unmarks = how === 'toggle' && markedIds.has(ids[0]);
    marked = unmarks ? marked.filter((id) => id !== ids[0]) : [...new Set([...marked, ...ids])];
  }

  function onrange(first: number, last: number): void {
    inSight = { first, last };
    pager.show(first, last);
  }
</script>

{#if pager.error}
  <ErrorNote error={pager.error}><button onclick={() => pager.retry()}>Try again</button></ErrorNote>
{:else if pager.total === undefined || (pager.total === 0 && pager.searched !== undefined)}
  <Loading />
{:else if pager.total === 0}
  {@render empty()}
{:else}
  <VirtualGrid
    {...passedOn}
    bind:this={grid}
    bind:scrolled
    count={pager.total}
    selected={cursor}
    busy={pager.updating}
    isMarked={idOf && ((position) => test(position, (item) => markedIds.has(idOf(item))))}
    {onselect}
    {onmark}
    {onrange}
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
