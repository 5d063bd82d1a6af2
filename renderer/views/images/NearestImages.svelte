<!-- @component The nearest neighbours of an image or of its selected box, or the offer to build an index. -->
<script lang="ts">
  import { regionId } from '../../../core/data/images/region-id.ts';
  import type { ImageSource } from '../../../core/tools/browsing/image-cards.ts';
  import Async from '../../shared/Async.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import HitTiles from './HitTiles.svelte';
  import { indexOf } from './catalog-indexes.ts';

  interface Props {
    source: ImageSource;
    key: string;
    row?: number;
    onchoose(key: string): void;
  }
  const { source, key, row, onchoose }: Props = $props();

  const id = $derived(regionId(key, row));
  const index = $derived(indexOf(source.path, row !== undefined)?.path);
  const neighbours = new Loader((signal) =>
    index ? query('lookup neighbours', { index, id, k: 6, images: [source] }, signal) : undefined,
  );
</script>

<Section title="Nearest neighbours">
  {#if index}
    <Async loader={neighbours}>
      {#snippet children(found)}
        <HitTiles hits={found.hits} onchoose={({ card, id }) => onchoose(card?.key ?? id)} />
        <div class="row small">
          <span class="muted grow">
            {found.query?.row === undefined ? '' : `Of box ${found.query.row}: `}{found.scoreMeaning}
          </span>
          <button class="quiet" title="S" onclick={() => navigation.openDataset(index, id)}>See more</button>
        </div>
      {/snippet}
    </Async>
  {:else}
    <p class="muted small">The catalog has no index of these images yet.</p>
    <div>
      <button onclick={() => navigation.openForm('index build', { sources: [source.path] })}>Build an index</button>
    </div>
  {/if}
</Section>
