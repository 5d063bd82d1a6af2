<!-- @component An empty result names its filters, and offers to clear them. -->
<script lang="ts">
  import Empty from './Empty.svelte';
  import type { Chip } from './FilterChips.svelte';

  /** `whenUnfiltered` is for a list that is empty by itself. */
  const { chips, whenUnfiltered }: { chips: Chip[]; whenUnfiltered: string } = $props();
</script>

{#if chips.length > 0}
  <Empty message="Nothing matches: {chips.map(({ label }) => label).join(', ')}.">
    <button onclick={() => chips.forEach(({ remove }) => remove())}>Clear filters</button>
  </Empty>
{:else}
  <Empty message={whenUnfiltered} />
{/if}
