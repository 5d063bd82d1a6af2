<script lang="ts">
  import type { TextRow } from '../../../core/browsing/text-rows.ts';
  import type { LibraryItem } from '../../../core/workbench/model.ts';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import BoxedPhoto from '../images/BoxedPhoto.svelte';
  import { imageSourceOf } from '../images/image-source.ts';

  const { path, row, images }: { path: string; row: TextRow; images?: LibraryItem } = $props();

  const inspected = new Loader((signal) => query('inspect', { path, key: row.id }, signal));
  const image = new Loader((signal) =>
    images && row.images.length > 0
      ? query('view image', { source: imageSourceOf(images), key: row.images[0] }, signal)
      : undefined,
  );

  function factsOf(record: unknown): [string, string][] {
    return Object.entries(record as object).map(([name, value]) => [
      name,
      JSON.stringify(value).replaceAll(/,(?=\d)/g, ', '),
    ]);
  }
</script>

{#if row.text}<h2>{row.text}</h2>{/if}
<Async loader={image}>
  {#snippet children(card)}
    <button
      class="plain picture"
      aria-label="Go to this image"
      onclick={() => images && navigation.openDataset(images.path, card.key)}
    >
      <BoxedPhoto {card} most={card.photo ? 0 : 10} />
    </button>
  {/snippet}
</Async>
<Section title="Record">
  <Async loader={inspected}>
    {#snippet children({ record })}<Facts stacked facts={factsOf(record)} />{/snippet}
  </Async>
</Section>

<style>
  h2 {
    overflow-wrap: anywhere;
  }
  .picture {
    display: flex;
    align-items: stretch;
    aspect-ratio: 4 / 3;
  }
</style>
