<script lang="ts">
  import { untrack } from 'svelte';
  import type { IndexDescription } from '../../../core/indexes/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import BoxedPhoto from '../images/BoxedPhoto.svelte';
  import HitTiles from '../images/HitTiles.svelte';
  import { imageSourceOf } from '../images/image-source.ts';
  import type { ViewProps } from '../view.ts';

  const { item, description, startKey }: ViewProps<IndexDescription> = $props();

  const HITS_SHOWN = 24;
  let typed = $state(untrack(() => startKey ?? ''));
  const imageDb = $derived(workbench.itemsOf('image-db').find(({ path }) => description.sources.includes(path)));
  const found = new Loader((signal) =>
    query(
      'view neighbours',
      { index: item.path, id: startKey, k: HITS_SHOWN, images: imageDb && imageSourceOf(imageDb) },
      signal,
    ),
  );

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    navigation.openDataset(item.path, typed.trim());
  }
</script>

<DatasetFrame {item} ownsPrimary>
  <form class="toolbar" role="search" {onsubmit}>
    <input
      class="grow mono"
      aria-label="Id"
      placeholder="The id of a vector in this index"
      required
      bind:value={typed}
    />
    <button class="primary">Search</button>
    <button type="button" onclick={() => navigation.openForm('index search', { index: item.path })}>
      By query file…
    </button>
  </form>
  <Async loader={found}>
    {#snippet children(neighbours)}
      {#if neighbours}
        {const { id, card, row } = $derived(neighbours.query)}
        <section class="row query" aria-label="Query">
          {#if card}
            <div class="picture">
              <BoxedPhoto {card} rows={row === undefined ? undefined : [row]} most={card.photo ? 0 : 5} />
            </div>
          {/if}
          <div class="grow">
            <p>Nearest to <span class="mono">{id}</span></p>
            {#if card?.captions.length}<p class="clip">{card.captions[0]}</p>{/if}
            <p class="muted small">Score: {neighbours.scoreMeaning}. Choose a hit to search from it.</p>
          </div>
        </section>
        <div class="page">
          <HitTiles hits={neighbours.hits} onchoose={(hit) => navigation.openDataset(item.path, hit.id)} />
        </div>
      {:else}
        <Empty message="Type an id to see the vectors nearest to it. Vectors without ids are numbered from 0." />
      {/if}
    {/snippet}
  </Async>
  {#snippet overview()}<Facts facts={description.facts} />{/snippet}
</DatasetFrame>

<style>
  .query {
    gap: 16px;
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
  }
  .picture {
    display: flex;
    width: 112px;
    height: 84px;
  }
</style>
