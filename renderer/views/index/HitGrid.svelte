<!-- @component One index's hits, or what it offers to start from. A click selects. -->
<script lang="ts">
  import type { Subject } from '../../../core/tools/browsing/subjects.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import Empty from '../../shared/Empty.svelte';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import Loading from '../../shared/Loading.svelte';
  import VirtualGrid from '../../shared/VirtualGrid.svelte';
  import HitTile from './HitTile.svelte';
  import type { HitSelection } from './hit-selection.svelte.ts';
  import type { Search } from './search.svelte.ts';
  import { hasPicture } from '../images/subject-words.ts';

  interface Props {
    search: Search;
    selection: HitSelection;
    /** Given in a comparison: the rank that the other index gives a hit, or 0. */
    otherRank?(hit: Subject): number;
    onopen(): void;
  }
  const { search, selection, otherRank, onopen }: Props = $props();

  let grid = $state<VirtualGrid>();
  let scrolled = $derived((void search.asked, 0));

  const { shown, error, dataset, names } = $derived(search);
  const pictured = $derived(shown?.some(hasPicture) ?? false);
  const isOfRegions = $derived(shown?.every(({ row, card }) => card && row !== undefined));
  const [cellWidth, cellHeight] = $derived(pictured ? (isOfRegions ? [116, 124] : [136, 160]) : [240, 60]);

  $effect(() => {
    if (!grid || !search.wantsFocus) return;
    grid.focus();
    search.wantsFocus = false;
  });

  export function step(by: number): void {
    grid?.step(by);
  }
</script>

<section class="grow" aria-label="Hits of {search.index?.name}">
  {#if otherRank}<h2 class="clip small">{search.index?.name}</h2>{/if}
  {#if error}
    <ErrorNote {error} operation="index search"><button onclick={() => search.retry()}>Try again</button></ErrorNote>
  {:else if !shown}
    <Loading />
  {:else if shown.length === 0}
    <Empty
      message={search.where ? 'The index has nothing else that the filter keeps.' : 'The index has nothing else.'}
    />
  {:else}
    <VirtualGrid
      bind:this={grid}
      bind:scrolled
      label={search.found ? 'Hits' : 'Start from'}
      count={shown.length}
      {cellWidth}
      {cellHeight}
      busy={search.isBusy}
      marksOnly
      selected={selection.placeIn(search)}
      isMarked={(place) => selection.has(search, shown[place])}
      onselect={(place, isMarking) => selection.point(search, place, isMarking)}
      onmark={(from, to, how) => selection.mark(search, from, to, how)}
      {onopen}
    >
      {#snippet cell(place)}
        {const hit = $derived(shown[place])}
        {const rank = $derived(otherRank?.(hit))}
        <HitTile {hit} rank={place + 1} {dataset} {names} {pictured}>
          {#snippet marks()}
            {#if rank}<span class="shared">✓ {rank} in the other</span>{/if}
            <TagChips {...search.recordOf(hit)} />
          {/snippet}
        </HitTile>
      {/snippet}
    </VirtualGrid>
  {/if}
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
    padding: 4px 0 0 12px;
    overflow: auto;
  }
  section + :global(section) {
    border-left: 1px solid var(--line);
  }
  h2 {
    flex: none;
    padding: 0 4px;
    font-weight: 600;
  }
  .shared {
    flex: none;
    padding: 0 4px;
    border-radius: var(--radius);
    background: var(--raised);
    color: var(--ok);
    font: var(--font-badge);
  }
</style>
