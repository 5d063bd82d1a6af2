<!-- @component The threshold explorer for features or an image DB, once their sample is read. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { BoxRule } from '../../../core/data/images/variants.ts';
  import { photosOf, type CatalogItem } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Loading from '../../shared/Loading.svelte';
  import { query } from '../../state/bridge.ts';
  import ThresholdExplorer from './ThresholdExplorer.svelte';

  interface Props {
    item: CatalogItem;
    /** An image DB's own rule, and the folder that takes its variants. */
    start?: BoxRule;
    root?: string;
    modes?: Snippet;
    overview?: Snippet;
  }
  const { item, start, root, modes, overview }: Props = $props();

  const frame = { ownsPrimary: true, covers: 'images build', hidesFilter: true, records: { onlySelected: true } };
  const path = $derived(item.path);
  const photos = $derived(photosOf(item));
  const sample = new Loader((signal) => query('lookup threshold sample', { path, photos }, signal));
</script>

{#if sample.value}
  {#key sample.value}<ThresholdExplorer
      {item}
      sample={sample.value}
      {start}
      {root}
      {modes}
      {frame}
      about={overview}
    />{/key}
{:else}
  <DatasetFrame {item} {overview} {...frame}>
    {#if modes}<div class="toolbar">{@render modes()}</div>{/if}
    {#if sample.error}
      <ErrorNote error={sample.error}><button onclick={() => sample.retry()}>Try again</button></ErrorNote>
    {:else}
      <Loading label="Reading the first images…" />
    {/if}
  </DatasetFrame>
{/if}
