<!-- @component Shows a dataset's first samples until it is read, and keeps them up until its own page is drawn. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import { isActive, type CatalogItem } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import JobProgress from '../../jobs/JobProgress.svelte';
  import { untilSettled } from '../../state/settled.ts';
  import NamesBar from '../vectors/NamesBar.svelte';
  import PreviewGrid from './PreviewGrid.svelte';
  import { readingOf, readSource } from './read-source.ts';
  import ReadingBar from './ReadingBar.svelte';

  const { item, children }: { item: CatalogItem; children: Snippet } = $props();

  const LONGEST_COVER_MS = 2000;
  const preview = $derived(item.origin?.preview);
  const job = $derived(readingOf(item));
  let cover = $state(untrack(() => preview));

  $effect(() => {
    if (preview) return void (cover = preview);
    if (!untrack(() => cover)) return;
    const limit = new Promise((resume) => setTimeout(resume, LONGEST_COVER_MS));
    void Promise.race([untilSettled(), limit]).then(() => (cover = preview));
  });
</script>

<div class="layers">
  {#if !preview}<div class="layer">{@render children()}</div>{/if}
  {#if cover}
    <div class="layer cover" inert={!preview} aria-hidden={!preview}>
      <DatasetFrame {item} hidesFilter>
        <PreviewGrid path={cover}>
          {#if job && isActive(job)}
            <JobProgress {job} />
          {:else if preview && item.origin && job?.status !== 'done'}
            {const choice = $derived(item.origin.choice)}
            <span class="clip grow muted" role="status">The reading {job?.error ? 'failed' : 'was stopped'}.</span>
            {#if !job?.error}<button onclick={() => readSource(choice, item.path)}>Read all</button>{/if}
          {/if}
        </PreviewGrid>
        {#snippet overview()}<p class="muted">
            Filters, tags and the other views open when all samples are read.
          </p>{/snippet}
      </DatasetFrame>
    </div>
  {/if}
</div>
{#if item.origin}<ReadingBar {item} origin={item.origin} />{/if}
{#if item.kind === 'vectors' || item.kind === 'index'}<NamesBar {item} />{/if}

<style>
  .layers {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    min-height: 0;
  }
  .layer {
    display: flex;
    grid-area: 1 / 1;
    flex-direction: column;
  }
  .cover {
    z-index: 1;
    background: var(--bg);
  }
</style>
