<!-- @component An image's nearest neighbours in an index of its DB, or the offer to build one. -->
<script lang="ts">
  import type { ImageSource } from '../../../core/browsing/image-cards.ts';
  import Async from '../../shared/Async.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import HitTiles from './HitTiles.svelte';

  const { source, key, onchoose }: { source: ImageSource; key: string; onchoose(key: string): void } = $props();

  const index = $derived(workbench.itemsOf('index').findLast(({ sources }) => sources.includes(source.path)));
  const neighbours = new Loader(
    (signal) => index && query('view neighbours', { index: index.path, id: key, k: 6, images: source }, signal),
  );
</script>

<Section title="Nearest neighbours">
  {#if index}
    <Async loader={neighbours}>
      {#snippet children(found)}
        <HitTiles compact hits={found?.hits ?? []} onchoose={({ card, id }) => onchoose(card?.key ?? id)} />
        <div class="row small">
          <span class="muted grow">{found?.scoreMeaning}</span>
          <button class="quiet" onclick={() => navigation.openDataset(index.path, key)}>See more</button>
        </div>
      {/snippet}
    </Async>
  {:else}
    <p class="muted small">The library has no index of these images yet.</p>
    <div>
      <button onclick={() => navigation.openForm('index build', { sources: [source.path] })}>Build an index</button>
    </div>
  {/if}
</Section>
