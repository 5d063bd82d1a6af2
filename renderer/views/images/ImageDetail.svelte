<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { ImageSource } from '../../../core/browsing/image-cards.ts';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import BoxedPhoto from './BoxedPhoto.svelte';
  import NearestImages from './NearestImages.svelte';

  const { source, key, onchoose }: { source: ImageSource; key: string; onchoose(key: string): void } = $props();

  const detail = new Loader((signal) => query('view image', { source, key }, signal));
</script>

<Async loader={detail}>
  {#snippet children(card)}
    <div class="stack">
      <div class="picture"><BoxedPhoto {card} /></div>
      <p class="mono">{card.key}</p>
      <p class="muted small">
        {card.error ?? counted(card.boxesNorm.length / 4, 'box', 'boxes')}{#if card.confidences?.length}, confidence
          {Math.min(...card.confidences).toFixed(3)} to {Math.max(...card.confidences).toFixed(3)}{/if}
      </p>
    </div>
    <NearestImages {source} key={card.key} {onchoose} />
    <Section title="Captions">
      {#each card.captions as caption, index (index)}
        <p>{caption}</p>
      {:else}
        <p class="muted small">No text DB in the library has this image.</p>
      {/each}
      {#if card.captionCount > card.captions.length}
        <p class="muted small">and {card.captionCount - card.captions.length} more</p>
      {/if}
    </Section>
    <Section title="Arrays"><Facts facts={card.arrays} /></Section>
  {/snippet}
</Async>

<style>
  .picture {
    display: flex;
    aspect-ratio: 4 / 3;
  }
</style>
