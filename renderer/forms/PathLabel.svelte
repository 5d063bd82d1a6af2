<!-- @component Covers a path's input while it is not being typed in: the catalog's name for it, or else its end. -->
<script lang="ts">
  import { workbench } from '../state/workbench.svelte.ts';
  import { detailsOf, isKeptSelection } from './catalog-words.ts';

  const { path, isInput }: { path: string; isInput: boolean } = $props();

  const item = $derived(isInput ? workbench.item(path) : undefined);
  const [, folder, name] = $derived(/^(.*\/)?(.+)$/s.exec(path) ?? []);
</script>

<span class="label" aria-hidden="true">
  {#if item}
    <span class="clip name">{item.name}</span><span class="clip muted small details">{detailsOf(item)}</span>
  {:else if isKeptSelection(path)}
    The selection
  {:else}
    <span class="clip muted folder"><bdi>{folder}</bdi></span><span class="clip name">{name}</span>
  {/if}
</span>

<style>
  .label {
    position: absolute;
    inset: 2px;
    display: flex;
    align-items: center;
    padding: 0 7px;
    background: var(--raised);
    pointer-events: none;
  }
  :global(input:focus) + .label {
    display: none;
  }
  .name {
    flex: none;
    max-width: 100%;
  }
  .details {
    margin-left: 8px;
  }
  /* So that it is cut at its start. */
  .folder {
    direction: rtl;
  }
</style>
