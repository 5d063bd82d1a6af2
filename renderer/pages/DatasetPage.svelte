<!-- @component Describes a catalog item afresh, and hands it to the view for its kind. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { provideDescription } from '../datasets/described.ts';
  import FrameHeader from '../datasets/FrameHeader.svelte';
  import { tags } from '../selections/tags.svelte.ts';
  import ErrorNote from '../shared/ErrorNote.svelte';
  import { Loader } from '../shared/loader.svelte.ts';
  import Loading from '../shared/Loading.svelte';
  import { query } from '../state/bridge.ts';
  import { removeFromCatalog } from '../state/catalog-actions.ts';
  import { scopeAt } from '../state/scope.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import type { ViewProps } from '../views/view.ts';
  import { viewFor } from './views.ts';

  const { item, startKey, only, tab }: Omit<ViewProps, 'description'> & { tab?: string } = $props();

  const path = $derived(item.path);
  const description = new Loader((signal) => {
    if (item.kind === 'dataset') void scopeAt(path).revision;
    return query('inspect', { path }, signal);
  });
  $effect(() => void tags.load(path));
  $effect(() => {
    const { value } = description;
    if (value) untrack(() => workbench.notice(item, value));
  });
  provideDescription(() => description.value);
</script>

{#if (description.error || !description.value) && workbench.ownerOf(item)}<FrameHeader {item} isBare />{/if}
{#if description.error}
  <div class="page">
    <h1>{item.name}</h1>
    {#if description.error.code === 'not-found'}
      <p class="muted">It was moved or deleted, or its drive is not mounted. Its tags and lineage are kept.</p>
    {/if}
    <ErrorNote error={description.error}>
      {#if description.error.code === 'not-found'}
        <button class="primary" onclick={() => workbench.locate(item, 'folder')}>Locate folder…</button>
        {#if /\.\w+$/.test(path) && !item.kind.endsWith('-db')}
          <button onclick={() => workbench.locate(item, 'file')}>Locate file…</button>
        {/if}
      {/if}
      <button onclick={() => description.retry()}>Try again</button>
      <button onclick={() => removeFromCatalog(path)}>Remove from catalog</button>
    </ErrorNote>
  </div>
{:else if description.value}
  {const View = $derived(viewFor(description.value.kind, tab))}
  <View {item} {startKey} {only} description={description.value} />
{:else}
  <Loading />
{/if}
