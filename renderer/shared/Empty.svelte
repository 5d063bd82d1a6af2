<!-- @component One line on what belongs here, and one action. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { message, children }: { message: string; children?: Snippet } = $props();
</script>

<div class="stack">
  <p class="muted">{message}</p>
  {@render children?.()}
</div>

<style>
  div {
    align-items: center;
    margin: auto;
    padding: 24px;
    text-align: center;
    overflow-wrap: anywhere;
  }
</style>
