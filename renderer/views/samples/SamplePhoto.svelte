<!-- @component A sample's first photo, or why there is none to show. -->
<script lang="ts">
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import EmbeddedPhoto from '../records/EmbeddedPhoto.svelte';

  const { sample, size }: { sample: SampleCard; size: number } = $props();
</script>

{#if sample.thumbnail}
  <EmbeddedPhoto bytes={sample.thumbnail} {size} />
{:else}
  <p class="muted small" title={sample.photoError}>No photo{sample.photoError ? `: ${sample.photoError}` : ''}</p>
{/if}

<style>
  p {
    display: grid;
    aspect-ratio: 4 / 3;
    padding: 8px;
    overflow: hidden;
    overflow-wrap: anywhere;
    place-items: center;
    border: 1px dashed var(--line);
    border-radius: var(--radius);
    text-align: center;
  }
</style>
