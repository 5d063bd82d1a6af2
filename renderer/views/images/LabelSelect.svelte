<!-- @component The filter by class. It is absent for a DB that stores no classes. -->
<script lang="ts">
  import { className } from '../photos/boxes.svelte.ts';
  import type { ClassNames } from '../photos/class-names.svelte.ts';

  let { classes, value = $bindable() }: { classes: ClassNames; value: number | undefined } = $props();

  const { names } = $derived(classes);
  const common = $derived(classes.list.value?.common ?? []);
  const others = $derived(
    [...names.keys()].filter((id) => !common.includes(id)).sort((a, b) => (names[a] < names[b] ? -1 : 1)),
  );
</script>

{#snippet group(label: string, ids: number[])}
  {#if ids.length > 0}
    <optgroup {label}>
      {#each ids as id (id)}<option value={id}>{className(names, id)}</option>{/each}
    </optgroup>
  {/if}
{/snippet}

{#if common.length > 0}
  <select aria-label="Label" bind:value={() => value ?? null, (id) => (value = id ?? undefined)}>
    <option value={null}>Any label</option>
    {@render group('Commonest first', common)}
    {@render group('Others', others)}
  </select>
{/if}

<style>
  select {
    min-width: 88px;
    max-width: 144px;
  }
</style>
