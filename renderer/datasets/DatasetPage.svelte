<!-- @component Describes a library item afresh, and hands it to the view for its kind. -->
<script lang="ts">
  import type { LibraryItem } from '../../core/workbench/model.ts';
  import ErrorNote from '../shared/ErrorNote.svelte';
  import { Loader } from '../shared/loader.svelte.ts';
  import Loading from '../shared/Loading.svelte';
  import { query } from '../state/bridge.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { viewFor } from '../views/views.ts';

  const { item, startKey }: { item: LibraryItem; startKey?: string } = $props();

  const path = $derived(item.path);
  const description = new Loader((signal) => query('inspect', { path }, signal));
</script>

{#if description.error}
  <div class="page">
    <h1>{item.name}</h1>
    <ErrorNote error={description.error}>
      <button onclick={() => description.retry()}>Try again</button>
      <button onclick={() => workbench.remove(path)}>Remove from library</button>
    </ErrorNote>
  </div>
{:else if description.value}
  {const View = $derived(viewFor(description.value.kind))}
  <View {item} {startKey} description={description.value} />
{:else}
  <Loading />
{/if}
