<!-- @component Samples that are no dataset yet, such as those that an export wrote. -->
<script lang="ts">
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Loading from '../../shared/Loading.svelte';
  import { call } from '../../state/bridge.ts';
  import type { ViewProps } from '../view.ts';
  import PreviewGrid from './PreviewGrid.svelte';
  import { openSource } from './read-source.ts';

  const { item, description }: ViewProps = $props();

  const path = $derived(item.path);
  const preview = new Loader(() => call('catalog.preview', { path }));
</script>

<DatasetFrame {item} covers="dataset create" main={{ label: 'Open as a dataset', run: () => openSource(path) }}>
  {#if preview.error}
    <ErrorNote error={preview.error} />
  {:else if preview.value}
    <PreviewGrid path={preview.value}>
      <span class="clip muted">Open it as a dataset to see and filter all.</span>
    </PreviewGrid>
  {:else}
    <Loading />
  {/if}
  {#snippet overview()}<Facts facts={description.facts} stacked />{/snippet}
</DatasetFrame>
