<!-- @component What a rule finds, in a sentence, with the rule's controls. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, hint, children }: { title: string; hint?: string; children?: Snippet } = $props();
</script>

<div class="head row">
  <div class="words">
    <h2>{title}</h2>
    {#if hint}<p class="muted small">{hint}</p>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .head {
    flex: none;
    flex-wrap: wrap;
    padding: 12px 16px 8px;
  }
  .words {
    display: grid;
    flex: 1 1 200px;
    gap: 2px;
    min-width: 0;
  }
</style>
