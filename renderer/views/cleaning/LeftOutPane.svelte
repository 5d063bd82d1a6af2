<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import { LEFT_OUT_TAG } from '../../../core/workbench/model.ts';
  import { hasTag } from '../../selections/left-out.ts';
  import Empty from '../../shared/Empty.svelte';
  import SampleGrid from '../samples/SampleGrid.svelte';
  import type { Cleaning } from './cleaning.svelte.ts';
  import PaneHead from './PaneHead.svelte';

  const { cleaning }: { cleaning: Cleaning } = $props();

  const { path, scope } = $derived(cleaning);
  const count = $derived(cleaning.description.tags[LEFT_OUT_TAG] ?? 0);
  const where = hasTag(LEFT_OUT_TAG);
</script>

{#if count > 0}
  <PaneHead
    title="{counted(count, 'sample')} left out by hand"
    hint="Select one and press X to put it back. {cleaning.overlapOf('left-out')}"
  >
    <button onclick={() => scope.tag(LEFT_OUT_TAG, { where }, false)}>Put all back</button>
  </PaneHead>
  <SampleGrid {path} label="Samples left out" set={{ where }} bind:selected={scope.selected} />
{:else}
  <PaneHead title="Nothing is left out by hand" />
  <Empty message="Select samples in any view and press X to leave them out." />
{/if}
