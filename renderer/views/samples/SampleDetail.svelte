<!-- @component One sample, for the inspector. -->
<script lang="ts">
  import Async from '../../shared/Async.svelte';
  import LargeSample from './LargeSample.svelte';
  import PhotoStrip from './PhotoStrip.svelte';
  import { sampleLoader } from './sample-loader.ts';
  import SampleFacts from './SampleFacts.svelte';
  import SamplePhoto from '../photos/SamplePhoto.svelte';

  /** `withoutPhoto` is for a view that shows the photo itself. */
  const { path, id, withoutPhoto = false }: { path: string; id: string; withoutPhoto?: boolean } = $props();

  const loader = sampleLoader(() => ({ path, id }));
  const shownId = $derived(loader.value?.id);
  let photo = $derived((void shownId, 0));
  let lit = $state<string>();
  let isLarge = $state(false);
</script>

<Async {loader}>
  {#snippet children(sample)}
    {#if sample.photos.length > 0 && !withoutPhoto}
      <button class="plain picture" aria-label="Enlarge" title="Enlarge" onclick={() => (isLarge = true)}>
        <SamplePhoto {path} id={sample.id} {photo} size={400} boxes={sample.boxes} {lit} labelled={lit !== undefined} />
      </button>
      <PhotoStrip {path} {sample} bind:photo />
    {/if}
    <SampleFacts {sample} bind:lit />
  {/snippet}
</Async>
{#if isLarge}<LargeSample {path} {id} onclose={() => (isLarge = false)} />{/if}

<style>
  button {
    width: 100%;
    cursor: zoom-in;
  }
</style>
