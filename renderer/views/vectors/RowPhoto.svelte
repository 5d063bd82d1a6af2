<!-- @component The photo that a vector stands for, if one is known. It fills its parent. -->
<script lang="ts">
  import type { VectorRow } from '../../../core/tools/browsing/vector-rows.ts';
  import Photo from '../photos/Photo.svelte';
  import SamplePhoto from '../photos/SamplePhoto.svelte';

  const { row, dataset, size }: { row: VectorRow; dataset?: string; size: number } = $props();
</script>

{#if dataset && row.sample?.photo !== undefined}
  <SamplePhoto path={dataset} id={row.sample.id} photo={row.sample.photo} {size} />
{:else if row.photo}
  <div><Photo photo={row.photo} sharp={false} onshape={() => {}} /></div>
{/if}

<style>
  div {
    position: relative;
    height: 100%;
  }
  div :global(img) {
    object-fit: contain;
  }
</style>
