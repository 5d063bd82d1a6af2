<!-- @component The query and a hit over the whole window. The arrows step through the hits. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Dialog from '../../shared/Dialog.svelte';

  interface Props {
    onstep(by: number): void;
    onsearch(): void;
    onclose(): void;
    children: Snippet;
  }
  const { onstep, onsearch, onclose, children }: Props = $props();

  let body = $state<HTMLElement>();

  function onkeydown({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): void {
    if (ctrlKey || metaKey || altKey || (target as Element).closest('dialog') !== body?.closest('dialog')) return;
    if (key === 'ArrowLeft' || key === 'ArrowRight') onstep(key === 'ArrowLeft' ? -1 : 1);
    if (key === 's') onsearch();
  }
</script>

<svelte:document {onkeydown} />

<Dialog label="Large view" width={2400} {onclose}>
  <div class="row">
    <button title="Esc" onclick={onclose}>Back</button>
    <button aria-label="Previous" title="Previous (←)" onclick={() => onstep(-1)}>‹</button>
    <button aria-label="Next" title="Next (→)" onclick={() => onstep(1)}>›</button>
  </div>
  <div class="large-pair" bind:this={body}>{@render children()}</div>
</Dialog>

<style>
  :global(dialog.stack:has(> .large-pair)) {
    max-height: none;
    margin: auto;
  }
  .large-pair {
    display: flex;
    gap: 16px;
    height: calc(100vh - 112px);
  }
</style>
