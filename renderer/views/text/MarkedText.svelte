<!-- @component Text in which the terms of a search are marked. -->
<script lang="ts">
  const { text, terms }: { text: string; terms: string[] } = $props();

  const pattern = $derived(terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'));
  const parts = $derived(pattern ? text.split(new RegExp(`(${pattern})`, 'i')) : [text]);
</script>

{#each parts as part, index (index)}{#if index % 2}<mark>{part}</mark>{:else}{part}{/if}{/each}

<style>
  mark {
    border-radius: 2px;
    background: var(--box-3);
    color: var(--box-casing);
  }
</style>
