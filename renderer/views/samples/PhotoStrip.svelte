<!-- @component A choice among the photos of a sample that has several. -->
<script lang="ts">
  import type { WholeSample } from '../../../core/tools/browsing/sample-pages.ts';
  import SamplePhoto from '../photos/SamplePhoto.svelte';

  let { path, sample, photo = $bindable() }: { path: string; sample: WholeSample; photo: number } = $props();

  /** A video's frames may be thousands. */
  const AROUND = 12;
  const first = $derived(Math.max(0, photo - AROUND));
</script>

{#if sample.photos.length > 1}
  <div role="group" aria-label="Photos">
    {#each sample.photos.slice(first, first + 2 * AROUND).map((_, step) => first + step) as position (position)}
      <button
        class="plain"
        aria-label="Photo {position + 1} of {sample.photos.length}"
        aria-pressed={position === photo}
        onclick={() => (photo = position)}
      >
        <SamplePhoto {path} id={sample.id} photo={position} size={56} />
      </button>
    {/each}
  </div>
{/if}

<style>
  div {
    display: flex;
    flex: none;
    justify-content: safe center;
    gap: 4px;
    overflow-x: auto;
  }
  div button {
    width: 60px;
    height: 48px;
    padding: 2px;
  }
  [aria-pressed='true'] {
    box-shadow: inset 0 0 0 2px var(--accent);
  }
</style>
