<!-- @component A dataset's filter as chips, in each of its views. -->
<script lang="ts">
  import FilterChips from '../shared/FilterChips.svelte';
  import type { DatasetScope } from '../state/scope.svelte.ts';

  const { scope }: { scope: DatasetScope } = $props();

  const chips = $derived(scope.rules.map(({ key, label }) => ({ label, remove: () => scope.setRule(key) })));
</script>

{#if chips.length > 0}
  <section class="toolbar" aria-label="Dataset filter">
    <FilterChips {chips} />
    <button class="quiet" onclick={() => scope.clear()}>
      {scope.onlyCleans ? 'Switch off cleaning' : 'Clear filter'}
    </button>
  </section>
{/if}

<style>
  section {
    flex-wrap: wrap;
  }
  button {
    margin-left: auto;
  }
</style>
