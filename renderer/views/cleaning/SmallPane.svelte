<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import Empty from '../../shared/Empty.svelte';
  import Slider from '../../shared/Slider.svelte';
  import SampleGrid from '../samples/SampleGrid.svelte';
  import type { Cleaning } from './cleaning.svelte.ts';
  import { Dragged } from './dragged.svelte.ts';
  import PaneHead from './PaneHead.svelte';

  const { cleaning }: { cleaning: Cleaning } = $props();

  const { path, scope } = $derived(cleaning);
  const side = $derived(cleaning.value('small'));
  const dragged = new Dragged(
    () => side,
    (value) => cleaning.set('small', value),
  );
  let total = $state(0);
</script>

<PaneHead
  title="{counted(total, 'photo')} under {side} px"
  hint="By the shorter side of a sample's first photo. {cleaning.overlapOf('small')}"
>
  <div class="slider"><Slider label="Least side" max={1024} typedMax={100_000} bind:value={dragged.value} /></div>
</PaneHead>
<SampleGrid
  {path}
  label="Small photos"
  set={{ where: `min(width, height) < ${side}` }}
  bind:selected={scope.selected}
  ontotal={(count) => (total = count ?? 0)}
>
  {#snippet empty()}<Empty message="No photo is that small." />{/snippet}
</SampleGrid>

<style>
  .slider {
    flex: 0 1 320px;
  }
</style>
