<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../../core/base/wording.ts';
  import type { ImageCard } from '../../../core/browsing/image-cards.ts';
  import type { ImageDbDescription } from '../../../core/images/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import Histogram from '../../shared/Histogram.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import BoxedPhoto from './BoxedPhoto.svelte';
  import { imageSourceOf } from './image-source.ts';
  import ImageDetail from './ImageDetail.svelte';

  const { item, description, startKey }: ViewProps<ImageDbDescription> = $props();

  const source = $derived(imageSourceOf(item));
  const pager = new Pager<ImageCard>(() => {
    const current = source;
    return (range, signal) => query('view images', { source: current, ...range }, signal);
  });
  let tile = $state.raw<ImageCard>();
  /** An image reached by its key, such as a neighbour, rather than by its tile. */
  let visited = $state(untrack(() => startKey));
  let most = $state(10);
  const key = $derived(tile?.key ?? visited);
</script>

{#snippet selection()}
  {#if key !== undefined}<ImageDetail
      {source}
      {key}
      onchoose={(chosen) => ([tile, visited] = [undefined, chosen])}
    />{/if}
{/snippet}

<DatasetFrame {item} selection={key === undefined ? undefined : selection}>
  <div class="toolbar">
    <span class="grow muted">{counted(description.count, 'image')}</span>
    <select aria-label="Boxes on each tile" bind:value={most}>
      <option value={10}>First 10 boxes</option>
      <option value={Infinity}>All boxes</option>
      <option value={0}>No boxes</option>
    </select>
    <button onclick={() => workbench.attachPhotos(item.path)}>
      {source.photos ? 'Change photos…' : 'Attach photos…'}
    </button>
  </div>
  <div class="grid">
    <PagedGrid
      {pager}
      label="Images"
      cellWidth={168}
      cellHeight={176}
      bind:selected={() => tile, (chosen) => ([tile, visited] = [chosen, undefined])}
    >
      {#snippet cell(card)}
        <div class="tile small">
          <BoxedPhoto {card} {most} />
          <span class="mono muted"><MiddleClip text={card.key} /></span>
          <span class={['clip', { bad: card.error }]} title={card.error ?? card.captions[0]}>
            {card.error ? `✕ ${card.error}` : (card.captions[0] ?? counted(card.boxesNorm.length / 4, 'box', 'boxes'))}
          </span>
        </div>
      {/snippet}
      {#snippet empty()}<Empty message="This image DB holds no images." />{/snippet}
    </PagedGrid>
  </div>
  {#snippet overview()}
    <Histogram histogram={description.boxes} label="Boxes per image" unit="images" />
    <Facts facts={description.facts} />
  {/snippet}
</DatasetFrame>

<style>
  .grid {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    padding: 8px 8px 0;
  }
  .tile {
    display: flex;
    flex-direction: column;
    gap: 2px;
    height: 100%;
    padding: 8px;
  }
  .bad {
    color: var(--danger);
  }
</style>
