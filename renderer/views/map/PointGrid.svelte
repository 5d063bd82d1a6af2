<!-- @component Any number of a map's points as tiles, or as rows if they have no photos. Enter opens one. -->
<script lang="ts">
  import type { MapAddress } from '../../../core/tools/browsing/map/browsed-map.ts';
  import type { PointCard } from '../../../core/tools/browsing/map/meanings.ts';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import LargeSample from '../samples/LargeSample.svelte';
  import PointTile from './PointTile.svelte';

  interface Props {
    address: MapAddress;
    /** As `PointTile` takes it. */
    holder: string;
    points: Uint32Array;
    label: string;
    hasPhotos: boolean;
    /** The tile that was clicked or stepped to. */
    current?: PointCard;
  }
  let { address, holder, points, label, hasPhotos, current = $bindable() }: Props = $props();

  let grid = $state<{ step(by: number): void }>();
  let isLarge = $state(false);
  let lists = 0;
  // eslint-disable-next-line no-useless-assignment -- the next list reads it
  const listName = $derived((void points, String(lists++)));

  const pager = new Pager<PointCard>(() => {
    const [asked, listed] = [address, points];
    if (asked.dataset) void scopeAt(asked.dataset).revision;
    return async ({ offset, limit }, signal) => ({
      total: listed.length,
      items: await query(
        'lookup map cards',
        { ...asked, points: [...listed.subarray(offset, offset + limit)] },
        signal,
      ),
    });
  });

  function onopen(): void {
    if (current?.of) isLarge = true;
    else if (current && holder !== address.path && !address.dataset) navigation.openDataset(holder, current.record);
  }
</script>

<div class={{ rows: !hasPhotos }}>
  <PagedGrid
    bind:this={grid}
    bind:selected={current}
    {pager}
    {label}
    {listName}
    cellWidth={hasPhotos ? 104 : undefined}
    cellHeight={hasPhotos ? 140 : 58}
    {onopen}
  >
    {#snippet cell(point)}<PointTile
        {point}
        {holder}
        lines={point.card || point.of?.photo !== undefined ? 2 : 3}
      />{/snippet}
    {#snippet empty()}{/snippet}
  </PagedGrid>
</div>
{#if isLarge && current?.of}
  <LargeSample path={holder} id={current.of.sample} onstep={(by) => grid?.step(by)} onclose={() => (isLarge = false)} />
{/if}

<style>
  div {
    --photo-height: 96px;
    display: flex;
    flex: 1 0 140px;
    flex-direction: column;
    min-height: 0;
    margin: -8px -12px -16px;
  }
  .rows :global([role='option']) {
    border-top: 1px solid var(--line);
  }
</style>
