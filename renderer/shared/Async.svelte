<!-- @component Shows a loader's value, or that it is loading, or why it failed. -->
<script lang="ts" generics="Value">
  import type { Snippet } from 'svelte';
  import ErrorNote from './ErrorNote.svelte';
  import type { Loader } from './loader.svelte.ts';
  import Loading from './Loading.svelte';

  interface Props {
    loader: Loader<Value>;
    children: Snippet<[Value]>;
  }
  const { loader, children }: Props = $props();
</script>

{#if loader.error}
  <ErrorNote error={loader.error}><button onclick={() => loader.retry()}>Try again</button></ErrorNote>
{:else if loader.value !== undefined}
  <div class="content" aria-busy={loader.loading}>{@render children(loader.value)}</div>
{:else if loader.loading}
  <Loading />
{/if}

<style>
  .content {
    display: contents;
  }
  .content[aria-busy='true'] > :global(*) {
    opacity: 0.6;
    transition: opacity 0s 200ms;
  }
</style>
